"""Gives the date on which a quoted number of business days falls, when that is asked."""

from dataclasses import replace
from datetime import date

from appliance.flows.typed_dates import typed_dates
from appliance.flows.wording import long_date
from appliance.spanish.text import fold, words
from appliance.spanish.values import quantities
from appliance.spanish.vocabulary import outside
from appliance.turn.reply import Reply
from appliance.turn.scene import Result, Scene, say
from appliance.turn.state import State

_MOST_DEADLINES = 3
# A day with no year that is further back than this means the one to come.
_FURTHEST_BACK_DAYS = 270


def quoted(reply: Reply) -> list[int]:
    """The counts of business days in its sources, unless they are too many to tell apart."""
    days = {
        int(value)
        for source in reply.sources
        for value, unit in quantities(source.content).get("time", ())
        if unit == "dia habil"
    }
    return sorted(days) if len(days) <= _MOST_DEADLINES else []


def dated(scene: Scene, text: str, reply: Reply) -> Reply:
    if not scene.context.vocabulary.phrases["due_date"].found_in(words(text)):
        return reply
    if not (dates := _dates(scene, text, reply)):
        return reply
    return replace(reply, response=f"{reply.response}\n\n{dates}")


def asked_about(scene: Scene, text: str, last: State, state: State) -> Result | None:
    """ "¿Y en qué fecha cae?", after an answer."""
    phrases, rest = scene.context.vocabulary.phrases, fold(text)
    if last.deadline is None or not phrases["due_date"].found_in(words(text)):
        return None
    if not _still_quotable(scene, last.deadline):
        return None
    for found in reversed(typed_dates(text, scene.context.today)):
        rest = rest[: found.start] + rest[found.end :]
    if outside(words(rest), phrases["due_date"], phrases["due_date_padding"]):
        return None
    reply = replace(
        last.deadline, response=_dates(scene, text, last.deadline), reason=say("reason.deadline")
    )
    return Result(reply, replace(state, deadline=last.deadline)) if reply.response else None


def _dates(scene: Scene, text: str, reply: Reply) -> str:
    """From the date that the message gives, or else from today."""
    today = scene.context.today
    starts = _starts(text, today) or {today}
    start = starts.pop()
    if starts or start is None or start.year > today.year + 1:
        return ""
    since = (
        say("deadline.today") if start == today else say("deadline.since", date=long_date(start))
    )
    lines = []
    for count in quoted(reply):
        days = say("deadline.day") if count == 1 else say("deadline.days", count=count)
        if due := scene.context.calendar.after(start, count):
            lines.append(say("deadline.falls", start=since, days=days, date=long_date(due)))
        else:
            lines.append(say("deadline.beyond", days=days))
    return "\n".join(lines)


def _starts(text: str, today: date) -> set[date | None]:
    readings = zip(
        typed_dates(text, today, "past"), typed_dates(text, today, "future"), strict=True
    )
    return {
        coming.day if past.day and (today - past.day).days > _FURTHEST_BACK_DAYS else past.day
        for past, coming in readings
    }


def _still_quotable(scene: Scene, reply: Reply) -> bool:
    """Since that answer, a source may have been withdrawn, or closed to this person."""
    snapshot = scene.view.snapshot
    paths = {source.path for source in scene.view.sources.values()}
    if snapshot.table.processes:
        paths.add(snapshot.meta["table"])
    return all(source.path in paths for source in reply.sources)
