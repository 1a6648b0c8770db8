"""Reads the procedures of a site, and refuses any that could misbehave at the counter."""

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from appliance.errors import ApplianceError
from appliance.flows.definition import (
    Branch,
    Case,
    Collect,
    Confirm,
    Flow,
    Heading,
    Lookup,
    Step,
    Stop,
    Submit,
)
from appliance.flows.path import PLACEHOLDER
from appliance.settings.section import read_toml, validated
from appliance.spanish.text import fold

_KINDS: dict[str, type[Step]] = {
    "collect": Collect,
    "branch": Branch,
    "lookup": Lookup,
    "confirm": Confirm,
    "submit": Submit,
    "stop": Stop,
}


def load_flows(config: Path, connectors: Collection[str] = ()) -> dict[str, Flow]:
    flows: dict[str, Flow] = {}
    for path in sorted((config / "flows").glob("[!.]*.toml")):
        flow = _read(path)
        for step, problem in _problems(flow, connectors):
            raise ApplianceError(f"{path}, step '{step.id}': {problem}")
        for other in flows.values():
            if fold(other.name) == fold(flow.name):
                raise ApplianceError(f"{path} has the same name as {other.id}.toml. Change one.")
        flows[flow.id] = flow
    return flows


def _read(path: Path) -> Flow:
    values = read_toml(path)
    tables = values.pop("steps", None)
    heading = validated(Heading, values, path)
    if not tables or not isinstance(tables, list) or not all(isinstance(t, dict) for t in tables):
        raise ApplianceError(f"{path} has no steps. Add a [[steps]] table for each.")
    steps = []
    for number, table in enumerate(tables, 1):
        origin = f"{path}, step '{table.get('id', number)}'"
        if (kind := _KINDS.get(str(table.get("do")))) is None:
            raise ApplianceError(f"{origin}: set 'do' to one of {', '.join(_KINDS)}.")
        steps.append(validated(kind, table, origin))
    return Flow(id=path.stem, steps=tuple(steps), **dict(heading))


def _problems(flow: Flow, connectors: Collection[str]) -> Iterator[tuple[Step, str]]:
    """Jumps only go forward, so one pass sees every way into a step before the step itself."""
    ids = [step.id for step in flow.steps]
    # For each step reached: the values that are there whichever way led to it.
    known: dict[int, dict[str, Step]] = {0: {}}
    for index, step in enumerate(flow.steps):
        if step.id in ids[:index]:
            yield step, "another step has this id. Rename one."
        if index not in known:
            yield step, "no step leads here. Remove it, or jump to it."
        for problem in _own_problems(step, known[index], connectors):
            yield step, problem
        if isinstance(step, Submit) and index == 0:
            yield step, "nothing is confirmed before it. Add a confirm step."
        after = known[index] | ({step.id: step} if isinstance(step, Collect | Lookup) else {})
        for target in _targets(step):
            if target is not None and target not in ids[index + 1 :]:
                yield step, f"'{target}' is not a later step. Jump forward to one that exists."
            place = index + 1 if target is None else ids.index(target, index + 1)
            if place == len(ids):
                yield step, "the procedure ends here. Finish with a submit or a stop step."
            if isinstance(flow.steps[place], Submit) != isinstance(step, Confirm):
                yield step, "a submit step must come straight after a confirm step. Reorder them."
            known[place] = {k: v for k, v in known.get(place, after).items() if k in after}


def _targets(step: Step) -> list[str | None]:
    """None stands for the step below."""
    if isinstance(step, Submit | Stop):
        return []
    if isinstance(step, Confirm):
        return [None]
    cases = step.cases if isinstance(step, Branch) else ()
    return [step.next, *(case.goto for case in cases)]


def _own_problems(
    step: Step, known: Mapping[str, Step], connectors: Collection[str]
) -> Iterator[str]:
    used = PLACEHOLDER.findall(getattr(step, "ask", "") + getattr(step, "say", ""))
    if isinstance(step, Branch):
        used += [case.field for case in step.cases]
    elif isinstance(step, Lookup) and step.key:
        used.append(step.key)
    elif isinstance(step, Submit) and isinstance(step.business_days, str):
        used.append(step.business_days)
    for name in used:
        if name not in known:
            yield f"'{name}' has no value on some way to this step. Collect it earlier."
    if isinstance(step, Branch):
        for case in step.cases:
            if not _can_hold(case, known[case.field]):
                yield f"the case on '{case.field}' does not fit its type or options. Correct it."
    elif isinstance(step, Lookup) and step.key:
        key = known[step.key]
        if not isinstance(key, Collect) or key.optional or not key.choices:
            yield f"'{step.key}' is not a required choice or yes_no. Use one as the key."
        elif differing := set(key.choices) ^ set(step.table or ()):
            yield f"the table and '{step.key}' differ on '{min(differing)}'. Give each one row."
    elif isinstance(step, Submit):
        if step.connector and step.connector not in connectors:
            yield f"there is no connector '{step.connector}'. Add it to config/appliance.toml."
        if isinstance(step.business_days, str):
            rows = _outcomes(known[step.business_days])
            if not rows or not all(re.fullmatch("[0-9]{1,3}", row) for row in rows):
                yield f"'{step.business_days}' is not a table of whole numbers. Make it one."


def _outcomes(step: Step) -> set[str]:
    if isinstance(step, Lookup):
        return {str(value) for value in (step.table or {}).values()}
    return set(step.choices) if isinstance(step, Collect) else set()


def _can_hold(case: Case, source: Step) -> bool:
    if case.one_of is not None:
        return bool(case.one_of) and set(case.one_of) <= (_outcomes(source) or set(case.one_of))
    kind = "amount" if case.above is not None else "date"
    return isinstance(source, Collect) and source.type == kind
