"""All that a procedure may know of the world. It reads no clock, file or model itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from appliance.flows.business_days import Calendar
from appliance.spanish.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Context:
    vocabulary: Vocabulary
    calendar: Calendar
    today: date
    now: datetime
    idle: timedelta = timedelta(minutes=5)
    facts: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The process table, by process and column."""
    can_scan: bool = True
