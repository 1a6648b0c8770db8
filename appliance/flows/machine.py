"""The state machine: a run and a message in, the next run and its reply out. Pure."""

from collections.abc import Mapping
from dataclasses import replace

from appliance.flows.context import Context
from appliance.flows.corrections import Correction, read_correction
from appliance.flows.definition import Collect, Confirm, Flow, Stop, Submit
from appliance.flows.hearing import is_only, is_plainly_question, is_question, picked
from appliance.flows.path import Walk, walk
from appliance.flows.prompts import correctable, entries_of, prompt
from appliance.flows.run import Move, Progress, Run, Submission
from appliance.flows.validators import Rejection, read_value
from appliance.flows.wording import say, shown
from appliance.spanish.message import read_message
from appliance.spanish.text import words

MOST_FAILURES = 3
# Longer than this, a description that mentions a supervisor is still a description.
_LONGEST_PLEA = 7


def begin(
    flow: Flow, given: Mapping[str, str], remembered: Mapping[str, str], context: Context
) -> Move:
    """`given` came with the request itself; `remembered`, from earlier turns."""
    proposed = {key: value for key, value in remembered.items() if key not in given}
    notes = [say("started", name=flow.name)]
    if taken := entries_of(flow, given, context):
        notes.append(say("taken", values="; ".join(f"{e.label}: {e.value}" for e in taken)))
    return prompt(flow, Run(flow.id, context.now, dict(given), proposed), context, *notes)


def advance(flow: Flow, run: Run, text: str, context: Context) -> Move:
    way = walk(flow, run.values, context)
    if not is_active(run, context):
        if isinstance(way.at, Stop):
            return Move(None, yields="message")
        return _paused(flow, run, text, context)
    offered = prompt(flow, run, context).options
    if (index := picked(text, offered, context.vocabulary)) is not None:
        if run.mode == "choosing":
            return _without(flow, run, correctable(flow, run, way)[index].id, context)
        if (
            run.mode == "asking"
            and isinstance(way.at, Collect)
            and not _proposing(flow, run, context)
        ):
            return _with(flow, run, way.at.id, way.at.choices[index], context)
        text = offered[index]
    return (
        _command(flow, run, way, text, context)
        or _correction(flow, run, way, text, context)
        or _reply(flow, run, way, text, context)
    )


def propose_scan(flow: Flow, run: Run, read: Mapping[str, str], context: Context) -> Move:
    """`read` holds an identity document's fields. They pass the same validators as typed ones."""
    proposed = {}
    for step in flow.fields.values():
        if step.scan and step.scan in read and step.id not in run.values:
            value = read_value(step, read[step.scan], context)
            if isinstance(value, str):
                proposed[step.id] = value
    if not proposed:
        return _failed(flow, run, say("scan_unread"), context)
    return prompt(flow, replace(_asking(run), proposed=proposed, origin="scan"), context)


def is_active(run: Run, context: Context) -> bool:
    return context.now - run.touched < context.idle and run.mode not in ("resuming", "parked")


def has_stopped(flow: Flow, run: Run, context: Context) -> bool:
    return isinstance(walk(flow, run.values, context).at, Stop)


def is_waiting(flow: Flow, run: Run, context: Context) -> bool:
    return is_active(run, context) and not has_stopped(flow, run, context)


def wants_text(flow: Flow, run: Run, context: Context) -> bool:
    return _wants_text(walk(flow, run.values, context))


def accepts_scan(flow: Flow, run: Run, context: Context) -> bool:
    step = walk(flow, run.values, context).at
    return is_active(run, context) and isinstance(step, Collect) and step.scan is not None


def interrupted(run: Run, context: Context) -> Run:
    """Someone else has spoken, which counts as having left the procedure idle."""
    return replace(run, touched=context.now - context.idle)


def parked(run: Run) -> Run:
    """Set aside until the employee asks for it, with nothing left open to a stray "sí"."""
    return replace(run, mode="parked", proposed={}, summary=None, failures=0)


def _paused(flow: Flow, run: Run, text: str, context: Context) -> Move:
    vocabulary = context.vocabulary
    asked = run.mode == "resuming" and context.now - run.touched < context.idle
    offer = prompt(flow, replace(parked(run), mode="resuming"), context)
    if asked and (index := picked(text, offer.options, vocabulary)) is not None:
        text = offer.options[index]
    if is_only("resume", text, vocabulary) or (asked and is_only("yes", text, vocabulary)):
        return prompt(flow, _asking(parked(run)), context, say("resumed", name=flow.name))
    if is_only("cancel", text, vocabulary) or (asked and is_only("no", text, vocabulary)):
        return _cancelled(flow)
    if asked or run.mode == "parked" or read_message(text, vocabulary).wants_person:
        return Move(parked(run), yields="message")
    return replace(offer, yields="question") if is_question(text, vocabulary) else offer


def _command(flow: Flow, run: Run, way: Walk, text: str, context: Context) -> Move | None:
    def says(kind: str) -> bool:
        return is_only(kind, text, context.vocabulary)

    if says("cancel"):
        return _cancelled(flow)
    if says("resume") or (says("back") and run.mode == "choosing"):
        return prompt(flow, _asking(run), context)
    if says("back"):
        if run.proposed:
            return prompt(flow, replace(_asking(run), proposed={}), context)
        if answered := [key for key in way.values if key in flow.fields]:
            return _without(flow, run, answered[-1], context)
        return prompt(flow, _asking(run), context, say("at_start"))
    if says("correct") or (says("no") and run.summary is not None):
        if not correctable(flow, run, way):
            return prompt(flow, _asking(run), context, say("at_start"))
        return prompt(flow, replace(run, mode="choosing"), context)
    describing = _wants_text(way) and len(words(text)) > _LONGEST_PLEA
    if not describing and read_message(text, context.vocabulary).wants_person:
        return Move(parked(run), yields="person")
    return None


def _correction(flow: Flow, run: Run, way: Walk, text: str, context: Context) -> Move | None:
    found = read_correction(text, correctable(flow, run, way), context)
    if found is None or "?" in text or not _meant(found, flow, run, way, text, context):
        return None
    if found.value is None:
        return _without(flow, run, found.step.id, context)
    if isinstance(found.value, Rejection):
        return _failed(flow, run, found.value.reason, context)
    note = say("corrected", label=found.step.label, value=shown(found.step, found.value))
    if found.step.id in run.proposed:
        proposed = run.proposed | {found.step.id: found.value}
        return prompt(flow, replace(_asking(run), proposed=proposed), context, note)
    return _with(flow, run, found.step.id, found.value, context, note)


def _meant(found: Correction, flow: Flow, run: Run, way: Walk, text: str, context: Context) -> bool:
    """Words that would also do as the awaited value correct another only when they clearly do."""
    if run.mode == "choosing" or _proposing(flow, run, context) or not isinstance(way.at, Collect):
        return True
    if _wants_text(way):
        return found.explicit and not isinstance(found.value, Rejection)
    if found.explicit or isinstance(found.value, str):
        return True
    return isinstance(read_value(way.at, text, context), Rejection)


def _reply(flow: Flow, run: Run, way: Walk, text: str, context: Context) -> Move:
    vocabulary, step = context.vocabulary, way.at
    reason = say("rejected.option")
    courtesy = read_message(text, vocabulary).courtesy is not None
    if run.mode == "choosing":
        pass
    elif _proposing(flow, run, context):
        if (accepted := is_only("yes", text, vocabulary)) or is_only("no", text, vocabulary):
            values = run.values | run.proposed if accepted else run.values
            return prompt(flow, replace(_asking(run), values=values, proposed={}), context)
        reason = say("rejected.yes_no")
    elif isinstance(step, Stop):
        return Move(None, yields="message")
    elif isinstance(step, Confirm):
        if is_only("yes", text, vocabulary):
            if run.summary != way.values:
                return prompt(flow, _asking(run), context)
            return _submitted(flow, step, way, context)
    elif not is_plainly_question(text, vocabulary) and not (courtesy and step.type == "text"):
        value = read_value(step, text, context)
        if isinstance(value, str):
            return _with(flow, run, step.id, value, context)
        reason = value.reason
    if courtesy:
        return prompt(flow, run, context)
    if is_question(text, vocabulary) and len(words(text)) > 1:
        again = prompt(flow, run, context, say("resumed", name=flow.name))
        return replace(again, yields="question")
    return _failed(flow, run, reason, context)


def _submitted(flow: Flow, confirm: Confirm, way: Walk, context: Context) -> Move:
    step = flow.steps[flow.position(confirm.id) + 1]
    assert isinstance(step, Submit), "loading puts a submit step after each confirm"
    days = step.business_days
    days = int(way.values[days]) if isinstance(days, str) else days
    due = None if days is None else context.calendar.after(context.today, days)
    closing = way.filled(step.say)
    count = len(way.values.keys() & flow.fields.keys())
    return Move(
        None,
        progress=Progress(flow.id, flow.name, "submitted", way.entries, count, count),
        submission=Submission(way.values, way.entries, days, due, step.connector, closing),
    )


def _cancelled(flow: Flow) -> Move:
    progress = Progress(flow.id, flow.name, "cancelled")
    return Move(None, say("cancelled", name=flow.name), progress=progress)


def _failed(flow: Flow, run: Run, reason: str, context: Context) -> Move:
    failures = run.failures + 1
    mode = "stuck" if failures >= MOST_FAILURES else run.mode
    return prompt(flow, replace(run, failures=failures, mode=mode), context, reason)


def _with(flow: Flow, run: Run, key: str, value: str, context: Context, *notes: str) -> Move:
    return prompt(flow, replace(_asking(run), values=run.values | {key: value}), context, *notes)


def _without(flow: Flow, run: Run, key: str, context: Context) -> Move:
    values, proposed = (
        {k: v for k, v in d.items() if k != key} for d in (run.values, run.proposed)
    )
    return prompt(flow, replace(_asking(run), values=values, proposed=proposed), context)


def _asking(run: Run) -> Run:
    return replace(run, mode="asking", failures=0)


def _proposing(flow: Flow, run: Run, context: Context) -> bool:
    return bool(entries_of(flow, run.proposed, context))


def _wants_text(way: Walk) -> bool:
    return isinstance(way.at, Collect) and way.at.type == "text"
