"""The conversation: its page, sending to it, and what reaches it between turns."""

import json
import uuid
from dataclasses import replace
from functools import partial
from typing import Annotated

from litestar import get, post
from litestar.concurrency import sync_to_thread
from litestar.params import FromPath, QueryParameter, URLEncodedBody
from litestar.response import Redirect, Template
from litestar.types import ControllerRouterHandler
from pydantic import BaseModel, Field

from appliance.access.reading import visible_part
from appliance.errors import ApplianceError
from appliance.knowledge.passages import IMPLICIT_DOMAIN
from appliance.records.conversations import turns_of
from appliance.records.feedback import LONGEST_COMMENT, Feedback, Vote, feedback_in, give_feedback
from appliance.records.tickets import open_handoff
from appliance.spanish.text import tidy
from appliance.turn.commit import ChatResponse, converse, own_conversation
from appliance.turn.pipeline import LONGEST_MESSAGE
from appliance.turn.scans import LARGEST_SCAN
from appliance.turn.scene import say
from appliance.turn.updates import updates
from appliance.web.api.chat import send_message
from appliance.web.pages.exchange import Exchange, in_order, stored_exchange
from appliance.web.pages.rendering import LABELS, fragment, page, view_of
from appliance.web.rules import EMPLOYEE, allow
from appliance.web.services import Call, services_of

LastNote = Annotated[int, QueryParameter(name="nota", ge=0, le=10**12)]
MessageId = Annotated[str, QueryParameter(name="envio", pattern=r"^[\w-]{1,64}$")]
_MOST_STARTERS = 6


class Sent(BaseModel):
    text: str


class Opinion(BaseModel):
    vote: Vote
    comment: str = Field("", max_length=LONGEST_COMMENT)


@get("/", opt=EMPLOYEE, sync_to_thread=True)
def start(request: Call) -> Template:
    return _chat_page(request, uuid.uuid4())


@get("/conversacion/{key:uuid}", opt=EMPLOYEE, sync_to_thread=True)
def resume(request: Call, key: FromPath[uuid.UUID]) -> Template:
    return _chat_page(request, key)


@post("/conversacion/{key:uuid}/mensajes", opt=EMPLOYEE)
async def send(
    request: Call,
    key: FromPath[uuid.UUID],
    data: URLEncodedBody[Sent],
    message_id: MessageId,
    after: LastNote = 0,
) -> Template:
    services = services_of(request)
    response = await send_message(services, request.user, str(key), data.text, message_id)
    return await sync_to_thread(_answered, request, tidy(data.text), response, after)


@post("/conversacion/{key:uuid}/imagen", opt=EMPLOYEE, request_max_body_size=LARGEST_SCAN)
async def send_scan(
    request: Call, key: FromPath[uuid.UUID], message_id: MessageId, after: LastNote = 0
) -> Template:
    """The body is the image itself: a multipart form would be spooled to disk."""
    services, image = services_of(request), await request.body()
    turn = partial(converse, services.assistant, services.records, request.user, str(key))
    response = await services.take_turn(lambda: turn(image, message_id), str(key))
    return await sync_to_thread(_answered, request, say("scan"), response, after)


@get("/conversacion/{key:uuid}/novedades", opt=allow("employee", passive=True), sync_to_thread=True)
def news(request: Call, key: FromPath[uuid.UUID], after: LastNote = 0) -> Template:
    found = updates(services_of(request).records, request.user, str(key), after)
    return fragment("parts/news.html", lines=found.notes, ticket=found.ticket, last=None)


@post("/conversacion/{key:uuid}/siguiente", opt=EMPLOYEE)
async def next_customer(request: Call, key: FromPath[uuid.UUID]) -> Redirect:
    """Leaves nothing of the last customer: no place in the queue, no half-done procedure."""
    services = services_of(request)

    def closing_words() -> list[str]:
        with services.records.reading() as db:
            state = json.loads(own_conversation(db, request.user, str(key)).state)
            queued = open_handoff(db, str(key)) is not None
        unfinished = bool(state.get("run"))
        return [say("ticket.leave")] * queued + [LABELS["message"]["next_customer"]] * unfinished

    for text in await sync_to_thread(closing_words):
        await send_message(services, request.user, str(key), text)
    return Redirect("/", status_code=303)


@post("/opinion/{trace_id:str}", opt=EMPLOYEE, status_code=204, sync_to_thread=True)
def opine(request: Call, trace_id: FromPath[str], data: URLEncodedBody[Opinion]) -> None:
    with services_of(request).records.writing() as db:
        give_feedback(db, request.user, trace_id, Feedback(data.vote, tidy(data.comment)))


def starters(request: Call) -> list[tuple[str, str]]:
    """Questions to begin with, each with its subject."""
    if chosen := services_of(request).site.settings.bank.starters:
        return [(question, "") for question in chosen]
    try:
        view = view_of(request)
    except ApplianceError:
        return []
    found = []
    for domain in view.snapshot.domains.values():
        if domain.examples and not domain.documents.isdisjoint(view.sources):
            questions = (example for example in domain.examples if example.startswith("¿"))
            subject = "" if domain.id == IMPLICIT_DOMAIN else domain.name
            found.append((next(questions, domain.examples[0]), subject))
    return found[:_MOST_STARTERS]


def _chat_page(request: Call, key: uuid.UUID) -> Template:
    services, user = services_of(request), request.user
    found = updates(services.records, user, str(key), 0)
    with services.records.reading() as db:
        turns, opinions = turns_of(db, str(key)), feedback_in(db, str(key))
    access, assistant = services.site.settings.access, services.assistant
    exchanges = [
        stored_exchange(visible_part(turn, access, user), opinions.get(turn.trace_id))
        for turn in turns
    ]
    return page(
        request,
        "chat.html",
        key=key,
        lines=in_order(exchanges, found.notes),
        last=exchanges[-1] if exchanges else None,
        ticket=found.ticket,
        starters=[] if exchanges else starters(request),
        procedures=[flow.name for flow in assistant.startable()],
        longest=LONGEST_MESSAGE,
        largest=LARGEST_SCAN,
    )


def _answered(request: Call, message: str, response: ChatResponse, after: int) -> Template:
    """Drawn from the response, since the stored turn has the customer's values masked."""
    found = updates(services_of(request).records, request.user, response.conversation_id, after)
    # For the API's sake the text opens with the unseen notes, which here have their own place.
    opening = sum(note.content.count("\n\n") + 1 for note in response.notes)
    reply = replace(response, response=response.response.split("\n\n", opening)[-1])
    exchange = Exchange(message, reply, response.timestamp, response.trace_id)
    lines = in_order([exchange], found.notes)
    return fragment("parts/news.html", lines=lines, ticket=found.ticket, last=exchange)


routes: list[ControllerRouterHandler] = [start, resume, send, send_scan, news, next_customer, opine]
