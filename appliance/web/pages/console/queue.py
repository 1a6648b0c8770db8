"""The hand-off queue, and one ticket with its conversation."""

import zlib
from datetime import UTC, datetime
from typing import Annotated, Any

from litestar import Response, get, post
from litestar.params import FromPath, QueryParameter, URLEncodedBody
from litestar.response import Redirect, Template
from litestar.types import ControllerRouterHandler
from pydantic import BaseModel

from appliance.access.reading import read_conversation
from appliance.errors import ConflictError, NotFoundError
from appliance.handoff.queue import LONGEST_REPLY
from appliance.records.conversations import find_conversation
from appliance.records.notes import notes_of
from appliance.records.tickets import Ticket
from appliance.turn.transcript import masked_notes
from appliance.web.pages.console.roles import AUDIENCES
from appliance.web.pages.exchange import in_order, stored_exchange
from appliance.web.pages.rendering import PageNumber, domain_names, fragment, page, paged, window
from appliance.web.procedures.operators import case_of, queue_of
from appliance.web.rules import allow
from appliance.web.services import Call, services_of

_RULE = allow(*AUDIENCES["queue"])
_POLLED = allow(*AUDIENCES["queue"], passive=True)
Shown = Annotated[str, QueryParameter(name="version")]
"""What the page already shows. While that still holds, a poll gets no content."""


class Written(BaseModel):
    text: str


@get("/consola/fila", opt=_RULE, sync_to_thread=True)
def queue(request: Call, number: PageNumber = 1) -> Template:
    return page(request, "console/queue.html", **_waiting(request, number))


@post("/consola/fila/novedades", opt=_POLLED, sync_to_thread=True)
def queue_news(request: Call, shown: Shown, number: PageNumber = 1) -> Response[Any]:
    """An operator is on duty for as long as one of their pages polls."""
    queue_of(request).report_for_duty()
    context = _waiting(request, number)
    if context["version"] == shown:
        return Response(None, status_code=204)
    return fragment("console/waiting.html", **context)


@get("/consola/fila/{key:int}", opt=_RULE, sync_to_thread=True)
def ticket(request: Call, key: FromPath[int]) -> Template:
    return _ticket_page(request, key)


@post("/consola/fila/{key:int}/novedades", opt=_POLLED, sync_to_thread=True)
def ticket_news(request: Call, key: FromPath[int], shown: Shown) -> Response[Any]:
    queue = queue_of(request)
    queue.report_for_duty()
    found = queue.read(key)
    if _version(request, found) == shown:
        return Response(None, status_code=204)
    return fragment("console/ticket_news.html", **_ticket(request, found))


@post("/consola/fila/{key:int}/mensajes", opt=_RULE, sync_to_thread=True)
def reply(request: Call, key: FromPath[int], data: URLEncodedBody[Written]) -> Template:
    found = queue_of(request).reply(key, data.text)
    return fragment("console/ticket_news.html", **_ticket(request, found))


@post("/consola/fila/{key:int}/{act:str}", opt=_RULE, sync_to_thread=True)
def act(request: Call, key: FromPath[int], act: FromPath[str]) -> Response[Any]:
    queue = queue_of(request)
    acts = {"tomar": queue.claim, "devolver": queue.release, "cerrar": queue.close}
    if act not in acts:
        raise NotFoundError(f"A ticket takes one of: {', '.join(acts)}.")
    try:
        acts[act](key)
    except ConflictError:
        return _ticket_page(request, key, 409)
    return Redirect(f"/consola/fila/{key}" if act == "tomar" else "/consola/fila", status_code=303)


def _waiting(request: Call, number: int) -> dict[str, Any]:
    moment = datetime.now(UTC)
    rows = [
        (ticket, int((moment - datetime.fromisoformat(ticket.created_at)).total_seconds() // 60))
        for ticket in queue_of(request).open_tickets((), *window(number))
    ]
    version = _digest([(ticket.id, ticket.status, ticket.operator, age) for ticket, age in rows])
    return {"version": version, "names": domain_names(request), **paged(rows, number)}


def _ticket_page(request: Call, key: int, status: int = 200) -> Template:
    found = queue_of(request).read(key)
    context, case = _ticket(request, found), case_of(request, found)
    entries = case.entries if case else ()
    extra = {"refused": status == 409, "longest": LONGEST_REPLY, "entries": entries}
    return page(request, "console/ticket.html", status, **context, **extra)


def _ticket(request: Call, ticket: Ticket) -> dict[str, Any]:
    services, version = services_of(request), _version(request, ticket)
    held = ticket.status == "claimed" and ticket.operator == request.user.id
    lines = []
    if key := ticket.conversation_id:
        access, readers = services.site.settings.access, AUDIENCES["queue"]
        _, turns = read_conversation(services.records, access, request.user, key, readers)
        with services.records.reading() as db:
            notes = notes_of(db, key) if held else masked_notes(db, key)
        lines = in_order(map(stored_exchange, turns), notes)
    return {
        "ticket": ticket,
        "held": held,
        "lines": [line for line in lines if ticket.covers(line.created_at)],
        "version": version,
        "names": domain_names(request),
        "csrf": request.state.get("csrf", ""),
    }


def _version(request: Call, ticket: Ticket) -> str:
    """Reads nothing that was said, so that an idle poll adds nothing to the audit chain."""
    key = ticket.conversation_id or ""
    with services_of(request).records.reading() as db:
        conversation, notes = find_conversation(db, key), notes_of(db, key)
    turns = conversation.turn_count if conversation else 0
    return _digest((ticket.status, ticket.operator, turns, len(notes)))


def _digest(value: object) -> str:
    return str(zlib.crc32(repr(value).encode()))


routes: list[ControllerRouterHandler] = [queue, queue_news, ticket, ticket_news, reply, act]
