"""Past turns: the list, one with its trace, and a whole conversation."""

from typing import Annotated

from litestar import get
from litestar.params import FromPath, QueryParameter
from litestar.response import Template
from litestar.types import ControllerRouterHandler

from appliance.access.reading import WITHHELD, read_conversation
from appliance.errors import NotFoundError
from appliance.records.feedback import feedback_in
from appliance.records.listings import find_turn, latest_turns
from appliance.turn.transcript import masked_notes
from appliance.web.pages.console.roles import AUDIENCES
from appliance.web.pages.exchange import in_order, stored_exchange
from appliance.web.pages.rendering import PageNumber, domain_names, page, paged, view_of, window
from appliance.web.rules import allow
from appliance.web.services import Call, services_of

_RULE = allow(*AUDIENCES["turns"])


@get("/consola/turnos", opt=_RULE, sync_to_thread=True)
def listing(
    request: Call,
    sought: Annotated[str, QueryParameter(name="q", max_length=200)] = "",
    outcome: Annotated[str, QueryParameter(name="resultado", max_length=20)] = "",
    number: PageNumber = 1,
) -> Template:
    with services_of(request).records.reading() as db:
        rows = latest_turns(db, sought.strip(), outcome, *window(number))
    filters = {"sought": sought, "outcome": outcome, "names": domain_names(request)}
    return page(request, "console/turns.html", **filters, **paged(rows, number))


@get("/consola/turnos/{trace_id:str}", opt=_RULE, sync_to_thread=True)
def turn(request: Call, trace_id: FromPath[str]) -> Template:
    services = services_of(request)
    with services.records.reading() as db:
        if (row := find_turn(db, trace_id)) is None:
            raise NotFoundError("No turn has that trace id. It may be past its retention.")
        opinion = feedback_in(db, row.conversation_id).get(trace_id)
    access, readers = services.site.settings.access, AUDIENCES["turns"]
    _, turns = read_conversation(
        services.records, access, request.user, row.conversation_id, readers
    )
    index = next(index for index, turn in enumerate(turns) if turn.trace_id == trace_id)
    stored = turns[index]
    # A comment on a reply may well repeat it.
    exchange = stored_exchange(stored, None if stored.reply["response"] == WITHHELD else opinion)
    context = stored.trace["decision"].get("context")
    follows = index > 0 and context and context not in stored.message
    converts = not request.user.roles.isdisjoint(AUDIENCES["gaps"])
    return page(
        request,
        "console/turn.html",
        row=row,
        exchange=exchange,
        messages=[turns[index - 1].message, stored.message] if follows else [stored.message],
        sources=sorted(view_of(request).sources.values(), key=lambda s: s.path) if converts else [],
        names=domain_names(request),
    )


@get("/transcripcion", opt=allow("employee"), sync_to_thread=True)
def transcript(request: Call, key: Annotated[str, QueryParameter(name="id")]) -> Template:
    """One's own, or anyone's for an auditor."""
    services = services_of(request)
    access = services.site.settings.access
    conversation, turns = read_conversation(services.records, access, request.user, key)
    with services.records.reading() as db:
        lines = in_order(map(stored_exchange, turns), masked_notes(db, key))
    return page(request, "transcript.html", conversation=conversation, lines=lines)


routes: list[ControllerRouterHandler] = [listing, turn, transcript]
