"""Cases within a turn: recording one, and saying how one stands."""

import json
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime

import sqlalchemy as sa

from appliance.access.principal import Principal
from appliance.flows.folios import find_folio
from appliance.flows.path import Entry
from appliance.flows.wording import long_date
from appliance.records import audit, outbox
from appliance.records.cases import Case, add_case, find_case
from appliance.records.conversations import Conversation
from appliance.records.database import now
from appliance.settings.access import canonical
from appliance.spanish.dates import write_date
from appliance.spanish.text import words
from appliance.turn.assistant import Assistant
from appliance.turn.reply import CaseStatus, Reply
from appliance.turn.scene import NewCase, Result, Scene, say
from appliance.turn.state import State


@dataclass(frozen=True, slots=True)
class Content:
    values: dict[str, str]
    entries: tuple[Entry, ...]
    """The summary that was confirmed."""


def record(
    db: sa.Connection, assistant: Assistant, conversation: Conversation, new: NewCase
) -> None:
    flow, submission = new.flow, new.submission
    content = json.dumps(asdict(Content(submission.values, submission.entries)))
    case = Case(
        folio=new.folio,
        flow=flow.id,
        name=flow.name,
        domain=flow.domain,
        conversation_id=conversation.id,
        owner=conversation.owner,
        user_id=conversation.user_id,
        created_at=now(),
        content=content,
        due=submission.due.isoformat() if submission.due else None,
        readers=[*flow.readers],
    )
    add_case(db, case)
    details = {"flow": flow.id, "digest": audit.digest(db, content)}
    audit.append(db, case.owner, case.user_id, "case.submit", case.folio, details)
    if name := submission.connector:
        minutes = assistant.site.settings.procedures.connectors[name].overdue_minutes
        outbox.enqueue(db, new.folio, name, assistant.queue(flow.domain), minutes)


def content_of(case: Case) -> Content:
    stored = json.loads(case.content)
    return Content(stored["values"], tuple(Entry(**entry) for entry in stored["entries"]))


def visible_case(db: sa.Connection, principal: Principal, folio: str) -> Case | None:
    case = find_case(db, folio)
    if case is None:
        return None
    reader = "auditor" in principal.roles or principal.groups.intersection(
        map(canonical, case.readers)
    )
    return case if principal.owns(case) or reader else None


def status_of(case: Case) -> CaseStatus:
    pending = case.status == "pending"
    # While it is pending the detail is a technical fault, which is for the operator.
    detail = "" if pending else case.detail
    late = pending and case.overdue
    return CaseStatus(case.folio, case.name, case.status, case.created_at, case.due, late, detail)


def standing_of(status: CaseStatus) -> str:
    text = say(
        f"case.{'overdue' if status.overdue else status.status}", detail=status.detail.rstrip(".")
    )
    if status.status == "delivered" and status.detail:
        text += " " + say("case.reference", detail=status.detail)
    return text


def announced(new: NewCase, moment: datetime) -> tuple[str, CaseStatus]:
    submission = new.submission
    status = CaseStatus(
        new.folio,
        new.flow.name,
        "pending" if submission.connector else "recorded",
        moment.isoformat(timespec="milliseconds"),
        submission.due.isoformat() if submission.due else None,
    )
    due = _due(status)
    if submission.business_days is not None and not due:
        due = say("case.no_due", days=submission.business_days)
    heading = say("case.submitted", name=new.flow.name, folio=new.folio)
    return "\n".join(filter(None, (heading, standing_of(status), due, submission.closing))), status


def asked_about(scene: Scene, text: str, state: State) -> Result | None:
    prefixes = {flow.folio_prefix for flow in scene.assistant.flows.values()}
    said, phrases = words(text), scene.context.vocabulary.phrases
    if prefixes and (folio := find_folio(text, prefixes)):
        if not folio.valid:
            return Result(_not_found("mistyped", folio.text), state)
        return _read_back(scene, folio.text, state)
    if state.folio and phrases["case_status"].found_in(said) and phrases["status"].found_in(said):
        return _read_back(scene, state.folio, state)
    return None


def repeated(scene: Scene, text: str, last: State) -> Result | None:
    """A second click on the button that confirmed."""
    if not (last.just_submitted and last.folio):
        return None
    if not scene.says("agree", text) and text != "1":
        return None
    result = _read_back(scene, last.folio, last)
    response = f"{say('case.repeated')}\n{result.reply.response}"
    return replace(result, reply=replace(result.reply, response=response))


def _read_back(scene: Scene, folio: str, state: State) -> Result:
    if (case := scene.standing.find_case(folio)) is None:
        return Result(_not_found("unknown", folio), state)
    status = status_of(case)
    made = datetime.fromisoformat(case.created_at).astimezone(
        scene.assistant.site.settings.bank.timezone
    )
    heading = say("case.heading", folio=folio, name=case.name, date=write_date(made.date()))
    due = "" if case.status == "rejected" else _due(status)
    text = "\n".join(filter(None, (heading, standing_of(status), due)))
    reply = Reply(
        text, "flow", "specialist", domain=case.domain, reason=say("reason.case"), case=status
    )
    return Result(reply, replace(state, folio=folio))


def _not_found(why: str, folio: str) -> Reply:
    return Reply(say(f"case.{why}", folio=folio), "no_information", reason=say("reason.case"))


def _due(status: CaseStatus) -> str:
    return say("case.due", date=long_date(date.fromisoformat(status.due))) if status.due else ""
