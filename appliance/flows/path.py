"""Where a set of values leads in a procedure.

The current step is never stored. It is found again from the values on every turn, so a correction
that changes a branch cannot leave a value of the other branch in the case.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from appliance.flows.context import Context
from appliance.flows.definition import Branch, Collect, Confirm, Flow, Lookup, Stop, Submit
from appliance.flows.validators import still_valid
from appliance.flows.wording import shown

PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    label: str
    value: str
    """As the employee reads it."""


@dataclass(frozen=True, slots=True)
class Walk:
    values: dict[str, str]
    """Those on the way to `at`, looked-up ones too."""
    entries: tuple[Entry, ...]
    at: Collect | Confirm | Stop
    ahead: tuple[Collect, ...]
    """What may still be asked, `at` included, taking no branch whose value is unknown."""

    def filled(self, template: str) -> str:
        known = {entry.id: entry.value for entry in self.entries}
        return PLACEHOLDER.sub(lambda match: known[match[1]], template)


def walk(flow: Flow, given: Mapping[str, str], context: Context) -> Walk:
    values: dict[str, str] = {}
    entries: list[Entry] = []
    ahead: list[Collect] = []
    index = 0
    while not isinstance(step := flow.steps[index], Confirm | Stop):
        assert not isinstance(step, Submit), "loading puts a confirm step before each"
        target = step.next
        if isinstance(step, Branch):
            known = (case for case in step.cases if case.field in values)
            cases = (case for case in known if case.holds(values[case.field], context.today))
            target = next((case.goto for case in cases), step.next)
        elif isinstance(step, Lookup):
            values[step.id] = _looked_up(step, flow, values, context)
        elif step.id in given and still_valid(step, given[step.id], context):
            values[step.id] = given[step.id]
        else:
            ahead.append(step)
        if not ahead and not isinstance(step, Branch):
            entries.append(Entry(step.id, step.label, shown(step, values[step.id])))
        index = flow.position(target) if target else index + 1
    reached = {entry.id: values[entry.id] for entry in entries}
    return Walk(reached, tuple(entries), ahead[0] if ahead else step, tuple(ahead))


def _looked_up(step: Lookup, flow: Flow, values: Mapping[str, str], context: Context) -> str:
    if step.key and step.table:
        return str(step.table.get(values.get(step.key, ""), ""))
    return context.facts.get(flow.domain, {}).get(step.column or "", "")
