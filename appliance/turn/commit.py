"""The half of a turn that touches the records: load the conversation, decide, store."""

import uuid
from dataclasses import asdict, dataclass

from pydantic import TypeAdapter

from appliance.access.principal import Principal
from appliance.errors import ForbiddenError
from appliance.records.conversations import Conversation, StoredTurn, append_turn, find_conversation
from appliance.records.database import Records, now
from appliance.turn.assistant import Assistant
from appliance.turn.pipeline import State, Turn, decide
from appliance.turn.reply import Reply

_STATE = TypeAdapter(State)


@dataclass(frozen=True, slots=True, kw_only=True)
class ChatResponse(Reply):
    conversation_id: str
    timestamp: str
    trace_id: str


def converse(
    assistant: Assistant, records: Records, principal: Principal, conversation_id: str, message: str
) -> ChatResponse:
    with records.reading() as db:
        conversation = find_conversation(db, conversation_id)
    conversation = conversation or Conversation(conversation_id, principal.id, principal.user_id)
    if (conversation.owner, conversation.user_id) != (principal.id, principal.user_id):
        raise ForbiddenError("Someone else began this conversation. Use another conversation_id.")
    state = _STATE.validate_json(conversation.state)
    turn = decide(assistant, principal, message, state, assistant.site.today())
    return commit(records, conversation, turn)


def commit(records: Records, conversation: Conversation, turn: Turn) -> ChatResponse:
    stored = StoredTurn(
        uuid.uuid4().hex, turn.message, asdict(turn.reply), asdict(turn.trace), now()
    )
    with records.writing() as db:
        append_turn(db, conversation, _STATE.dump_json(turn.state).decode(), stored)
    return ChatResponse(
        **{name: getattr(turn.reply, name) for name in stored.reply},
        conversation_id=conversation.id,
        timestamp=stored.created_at.replace("+00:00", "Z"),
        trace_id=stored.trace_id,
    )
