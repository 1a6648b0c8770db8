"""The hand-off queue, for operators."""

from dataclasses import dataclass
from typing import Annotated, Any

from litestar import Router, delete, get, post, put
from litestar.params import FromPath, JSONBody, QueryParameter
from pydantic import BaseModel

from appliance.access.reading import read_conversation
from appliance.handoff.queue import Operator, Queue
from appliance.records import audit
from appliance.records.cases import find_case
from appliance.records.tickets import Status, Ticket
from appliance.turn.transcript import Line, transcript
from appliance.web.api.docs import NEEDS_TOKEN, problems
from appliance.web.procedures.employees import PAGE, CaseFile, Offset, case_file
from appliance.web.rules import allow
from appliance.web.services import Call, services_of

Queues = Annotated[
    list[str] | None,
    QueryParameter(max_items=100, description="Repeat it for several. Default: all."),
]
_ACT: dict[str, Any] = {
    "status_code": 200,
    "sync_to_thread": True,
    "responses": problems(400, 401, 403, 404, 409, 429, 503),
}


class OperatorReply(BaseModel):
    text: str


@dataclass(frozen=True, slots=True)
class Queued:
    status: Status
    ticket: Ticket


@dataclass(frozen=True, slots=True)
class TicketFile(Queued):
    transcript: list[Line]
    case: CaseFile | None
    """The case whose delivery went wrong."""


def queue_of(request: Call) -> Queue:
    services, user = services_of(request), request.user
    operator = Operator(user.id, user.name or user.user_id, user.groups)
    return Queue(services.records, services.site.settings.handoff, operator)


def case_of(request: Call, ticket: Ticket) -> CaseFile | None:
    """The case whose delivery went wrong. Reading it is audited."""
    if not ticket.folio:
        return None
    with services_of(request).records.writing() as db:
        case = find_case(db, ticket.folio)
        audit.record(db, request.user, "case.read", ticket.folio)
    return case_file(case) if case else None


def _queued(ticket: Ticket) -> Queued:
    return Queued(ticket.status, ticket)


@put(
    "/duty",
    status_code=204,
    sync_to_thread=True,
    opt=allow("operator", passive=True),
    summary="Report for duty, for `duty_minutes`",
)
def report(request: Call, queue: Queues = None) -> None:
    queue_of(request).report_for_duty(queue or ())


@delete("/duty", sync_to_thread=True, summary="Go off duty")
def leave(request: Call) -> None:
    queue_of(request).leave_duty()


@get(
    "/tickets",
    sync_to_thread=True,
    opt=allow("operator", passive=True),
    summary=f"Open tickets, oldest first, {PAGE} at a time",
)
def open_tickets(request: Call, queue: Queues = None, offset: Offset = 0) -> list[Queued]:
    return [*map(_queued, queue_of(request).open_tickets(queue or (), PAGE, offset))]


@get("/tickets/{ticket_id:int}", summary="A ticket with its transcript", **_ACT)
def read(request: Call, ticket_id: FromPath[int]) -> TicketFile:
    services, ticket = services_of(request), queue_of(request).read(ticket_id)
    records, lines = services.records, []
    if key := ticket.conversation_id:
        access = services.site.settings.access
        _, turns = read_conversation(records, access, request.user, key, readers=("operator",))
        with records.reading() as db:
            lines = [n for n in transcript(db, key, turns) if ticket.covers(n.created_at)]
    return TicketFile(ticket.status, ticket, lines, case_of(request, ticket))


@post("/tickets/{ticket_id:int}/claim", summary="Claim a ticket, or extend one's claim", **_ACT)
def claim(request: Call, ticket_id: FromPath[int]) -> Queued:
    return _queued(queue_of(request).claim(ticket_id))


@post("/tickets/{ticket_id:int}/reply", summary="Write into the employee's conversation", **_ACT)
def reply(request: Call, ticket_id: FromPath[int], data: JSONBody[OperatorReply]) -> Queued:
    return _queued(queue_of(request).reply(ticket_id, data.text))


@post("/tickets/{ticket_id:int}/release", summary="Put a ticket back in the queue", **_ACT)
def release(request: Call, ticket_id: FromPath[int]) -> Queued:
    return _queued(queue_of(request).release(ticket_id))


@post("/tickets/{ticket_id:int}/close", summary="Close a ticket", **_ACT)
def close(request: Call, ticket_id: FromPath[int]) -> Queued:
    return _queued(queue_of(request).close(ticket_id))


routes = [
    Router(
        "/handoff",
        route_handlers=[report, leave, open_tickets, read, claim, reply, release, close],
        opt=allow("operator"),
        security=NEEDS_TOKEN,
    )
]
