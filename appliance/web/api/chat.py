"""Sending a message, and reading a conversation back."""

import time
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

from litestar import get, post
from litestar.params import FromPath, JSONBody
from pydantic import BaseModel, Field, StringConstraints

from appliance.access.principal import Principal
from appliance.access.reading import read_conversation
from appliance.turn.commit import ChatResponse, converse
from appliance.turn.pipeline import LONGEST_MESSAGE, normalise
from appliance.turn.transcript import transcript
from appliance.web.api.docs import NEEDS_TOKEN, problems
from appliance.web.rules import allow
from appliance.web.services import Call, Services, services_of, typist

Id = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f]+$")]
# It has to come back unchanged as one segment of a URL's path.
ConversationId = Annotated[
    str, StringConstraints(min_length=1, max_length=128, pattern=r"^\w[\w.:@+=|~-]*$")
]


class Message(BaseModel):
    text: str = Field(
        description=f"Up to {LONGEST_MESSAGE:,} characters.",
        examples=["¿Cuánto tarda una aclaración?"],
    )
    id: Id | None = Field(None, description="Lets a message be sent again without acting twice.")


class Metadata(BaseModel):
    """Accepted for the caller's convenience. It changes no answer."""

    channel: str | None = None
    timestamp: str | None = None


class ChatRequest(BaseModel):
    conversation_id: ConversationId = Field(examples=["demo-01"])
    user_id: Id | None = Field(
        None, description="Required with a token. It grants nothing.", examples=["u123"]
    )
    message: Message
    metadata: Metadata | None = None


@dataclass(frozen=True, slots=True)
class HistoryEntry:
    role: Literal["user", "assistant", "operator", "notice"]
    content: str


@dataclass(frozen=True, slots=True)
class History:
    conversation_id: str
    history: list[HistoryEntry]
    turn_count: int


async def send_message(
    services: Services,
    principal: Principal,
    conversation_id: str,
    text: str,
    message_id: str | None = None,
) -> ChatResponse:
    started = time.perf_counter()
    normalise(text)  # Bad input is refused without waiting in the queue.
    turn = partial(
        converse, services.assistant, services.records, principal, conversation_id, text, message_id
    )
    response = await services.take_turn(turn, conversation_id)
    for observer in services.on_turn:
        observer(time.perf_counter() - started)
    return response


@post(
    "/chat",
    status_code=200,
    opt=allow("employee"),
    summary="Send a message",
    security=NEEDS_TOKEN,
    responses=problems(400, 401, 403, 409, 413, 429, 503),
)
async def chat(request: Call, data: JSONBody[ChatRequest]) -> ChatResponse:
    principal = typist(request, data.user_id)
    response = await send_message(
        services_of(request), principal, data.conversation_id, data.message.text, data.message.id
    )
    request.state.trace_id = response.trace_id
    return response


@get(
    "/conversations/{conversation_id:str}",
    opt=allow("employee"),
    sync_to_thread=True,
    summary="Read a conversation, with customers' identifiers masked",
    security=NEEDS_TOKEN,
    responses=problems(401, 404, 429, 503),
)
def history(request: Call, conversation_id: FromPath[str]) -> History:
    services = services_of(request)
    conversation, turns = read_conversation(
        services.records, services.site.settings.access, request.user, conversation_id
    )
    with services.records.reading() as db:
        lines = transcript(db, conversation_id, turns)
    entries = [HistoryEntry(line.role, line.content) for line in lines]
    return History(conversation.id, entries, conversation.turn_count)
