from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest

from appliance.flows.business_days import load_calendar
from appliance.flows.context import Context
from appliance.flows.loading import load_flows
from appliance.flows.machine import advance, begin
from appliance.flows.mentions import mentioned
from appliance.spanish.vocabulary import Vocabulary

CONFIG = Path(__file__).parents[2] / "config"


@pytest.fixture(scope="session")
def context():
    """Wednesday 13 January 2027."""
    now = datetime(2027, 1, 13, 18, tzinfo=UTC)
    facts = {"escalamiento": {"area_responsable": "Soporte"}}
    return Context(Vocabulary(), load_calendar(CONFIG), date(2027, 1, 13), now, facts=facts)


@pytest.fixture(scope="session")
def flows():
    return load_flows(CONFIG)


class Counter:
    """A procedure in progress, with a clock that a test can move."""

    def __init__(self, flow, context, first="", remembered=None):
        self.flow, self.context = flow, context
        self.move = begin(flow, mentioned(flow, first, context), remembered or {}, context)

    def say(self, *messages):
        for message in messages:
            self.move = advance(self.flow, self.move.run, message, self.context)
        return self.move

    def wait(self, minutes):
        self.context = replace(self.context, now=self.context.now + timedelta(minutes=minutes))


@pytest.fixture(scope="session")
def counter(flows, context):
    return lambda flow, *given, **more: Counter(flows[flow], context, *given, **more)
