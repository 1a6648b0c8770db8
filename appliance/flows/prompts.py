"""What a procedure says next, given its state."""

from collections.abc import Mapping
from dataclasses import replace

from appliance.flows.context import Context
from appliance.flows.definition import Collect, Confirm, Flow
from appliance.flows.path import Entry, Walk, walk
from appliance.flows.run import Move, Progress, Run
from appliance.flows.validators import still_valid
from appliance.flows.wording import say, shown
from appliance.spanish.sayings import numbered


def prompt(flow: Flow, run: Run, context: Context, *notes: str) -> Move:
    """Only here does a summary become one that can be confirmed: by being shown."""
    way = walk(flow, run.values, context)
    done = len(way.values.keys() & flow.fields.keys())
    progress = Progress(flow.id, flow.name, "collecting", way.entries, done, done + len(way.ahead))
    summary = None
    if run.mode in ("resuming", "parked"):
        lines, options = [say("resume", name=flow.name)], _labels("resume", "cancel")
        progress = Progress(flow.id, flow.name, "paused")
    elif run.mode == "stuck":
        lines, options = [say("stuck")], _labels("person", "retry", "cancel")
    elif run.mode == "choosing":
        lines, options = [say("which")], tuple(step.label for step in correctable(flow, run, way))
    elif proposal := entries_of(flow, run.proposed, context):
        lines = [
            say(f"proposed.{run.origin}"),
            *listed(proposal),
            say(f"proposed_ask.{run.origin}"),
        ]
        options = _labels("si", "no")
        progress = replace(progress, status="proposing", entries=proposal)
    elif isinstance(step := way.at, Collect):
        scan = bool(step.scan) and context.can_scan
        hints = [say("optional")] * step.optional + [say("can_scan")] * scan
        lines = [" ".join([way.filled(step.ask), *hints])]
        options = tuple(shown(step, value) for value in step.choices)
        progress = replace(progress, field=step.id, type=step.type, accepts_scan=scan)
    elif isinstance(step, Confirm):
        heading = say("summary", name=flow.name)
        lines = [heading, *listed(way.entries), way.filled(step.say), say("confirm")]
        options, summary = _labels("confirm", "correct", "cancel"), way.values
        progress = replace(progress, status="confirming")
    else:
        lines, options = [way.filled(step.say), say("stopped")], ()
        progress = replace(progress, status="stopped")
    text = "\n".join(filter(None, (*notes, *lines, *numbered(options))))
    return Move(replace(run, touched=context.now, summary=summary), text, options, progress)


def correctable(flow: Flow, run: Run, way: Walk) -> list[Collect]:
    ahead = {step.id for step in way.ahead}
    later = isinstance(way.at, Collect)
    return [
        step
        for step in flow.fields.values()
        if step.id in way.values
        or step.id in run.proposed
        or (later and step.id in run.values and step.id not in ahead)
    ]


def entries_of(flow: Flow, values: Mapping[str, str], context: Context) -> tuple[Entry, ...]:
    return tuple(
        Entry(step.id, step.label, shown(step, values[step.id]))
        for step in flow.fields.values()
        if step.id in values and still_valid(step, values[step.id], context)
    )


def listed(entries: tuple[Entry, ...]) -> list[str]:
    return [f"• {entry.label}: {entry.value}" for entry in entries]


def _labels(*keys: str) -> tuple[str, ...]:
    return tuple(say(f"option.{key}") for key in keys)
