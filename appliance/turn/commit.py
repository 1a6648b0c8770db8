"""The half of a turn that touches the records: load the conversation, decide, store."""

import uuid
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace

import sqlalchemy as sa
from pydantic import TypeAdapter

from appliance.access.principal import COMMAND_LINE, Principal
from appliance.errors import ConflictError, ForbiddenError
from appliance.records import tickets
from appliance.records.cases import Case
from appliance.records.comparisons import Comparison, add_comparison
from appliance.records.conversations import Conversation, StoredTurn, append_turn, find_conversation
from appliance.records.database import Records, now
from appliance.records.masking import mask, mask_values
from appliance.records.notes import Note, mark_seen, notes_of
from appliance.records.receipts import add_receipt, find_receipt
from appliance.turn import cases
from appliance.turn.assistant import Assistant
from appliance.turn.pipeline import Turn, normalise
from appliance.turn.privacy import Privacy
from appliance.turn.reply import Reply
from appliance.turn.rollout import Arrival, Shadow, take_turn
from appliance.turn.scans import read_scan
from appliance.turn.scene import LeaveTicket, NewCase, OpenTicket, say
from appliance.turn.state import Standing, State


@dataclass(frozen=True, slots=True, kw_only=True)
class ChatResponse(Reply):
    conversation_id: str
    timestamp: str
    trace_id: str
    notes: tuple[Note, ...] = ()
    """Operators' replies and notices not yet seen. `response` opens with them too."""


_STATE = TypeAdapter(State)
_RECEIPT = TypeAdapter(tuple[str, ChatResponse])


def converse(
    assistant: Assistant,
    records: Records,
    principal: Principal,
    conversation_id: str,
    message: str | bytes,
    message_id: str | None = None,
) -> ChatResponse:
    """A message in bytes is the image of an identity document."""
    text = normalise(message) if isinstance(message, str) else say("scan")

    def find_case(folio: str) -> Case | None:
        with records.reading() as db:
            return cases.visible_case(db, principal, folio)

    with records.reading() as db:
        conversation = own_conversation(db, principal, conversation_id)
        if repeat := _answered(db, conversation_id, message_id, text):
            return repeat
        recent = (
            n for n in notes_of(db, conversation_id) if n.created_at > conversation.updated_at
        )
        standing = Standing(
            ticket=tickets.open_handoff(db, conversation_id),
            # No operator's reply could reach a command that has ended.
            staffed=None if principal == COMMAND_LINE else tickets.staffed_queues(db),
            interrupted=any(note.role == "operator" for note in recent),
            find_case=find_case,
        )
    state = _STATE.validate_json(conversation.state)
    if isinstance(message, bytes):
        standing = replace(standing, scan=read_scan(assistant, principal, state, standing, message))
    arrival = Arrival(conversation, text, message_id, state, standing)
    turn, shadow = take_turn(assistant, principal, arrival)
    with records.writing() as db:
        # Its twin may have arrived at the same moment, and been stored first.
        return _answered(db, conversation_id, message_id, text) or commit(
            db, assistant, arrival, turn, shadow
        )


def own_conversation(db: sa.Connection, principal: Principal, key: str) -> Conversation:
    """The principal's conversation of that id, or a new one."""
    conversation = find_conversation(db, key) or Conversation(key, principal.id, principal.user_id)
    if not principal.owns(conversation):
        raise ForbiddenError("Someone else began this conversation. Use another conversation_id.")
    return conversation


def commit(
    db: sa.Connection, assistant: Assistant, arrival: Arrival, turn: Turn, shadow: Shadow | None
) -> ChatResponse:
    """The turn and its effect are stored together, or not at all."""
    conversation, reply = arrival.conversation, turn.reply
    privacy = Privacy.of(assistant.flows, arrival.state.run, turn.state.run)
    stored = StoredTurn(
        uuid.uuid4().hex,
        privacy.message(turn.message),
        asdict(privacy.reply(reply)),
        asdict(turn.trace),
        now(),
    )
    append_turn(db, conversation, _STATE.dump_json(turn.state).decode(), stored)
    match turn.effect:
        case NewCase() as case:
            cases.record(db, assistant, conversation, case)
        case OpenTicket(queue):
            tickets.add_ticket(db, _ticket(queue, conversation, stored))
        case LeaveTicket(key):
            tickets.update_ticket(db, key, closed_at=now(), closed_by="employee")
    if shadow:
        add_comparison(db, _comparison(shadow, conversation, stored))
    notes = tuple(note for note in notes_of(db, conversation.id) if not note.seen)
    if notes:
        mark_seen(db, conversation.id, notes[-1].id)
    reply = replace(reply, response=_after_notes(notes, reply.response))
    response = ChatResponse(
        **{field.name: getattr(reply, field.name) for field in fields(reply)},
        conversation_id=conversation.id,
        timestamp=stored.created_at.replace("+00:00", "Z"),
        trace_id=stored.trace_id,
        notes=notes,
    )
    if arrival.message_id:
        receipt = _RECEIPT.dump_json((mask(arrival.text), response)).decode()
        add_receipt(db, conversation.id, arrival.message_id, receipt)
    return response


def _answered(
    db: sa.Connection, conversation_id: str, message_id: str | None, text: str
) -> ChatResponse | None:
    receipt = find_receipt(db, conversation_id, message_id) if message_id else None
    if receipt is None:
        return None
    first, response = _RECEIPT.validate_json(receipt)
    # Receipts of release 0.1.0 hold the text as it was typed.
    if first not in (mask(text), text):
        raise ConflictError("This message id was used for another text. Give each message its own.")
    return response


def _after_notes(notes: Sequence[Note], response: str) -> str:
    lines = (say(f"ticket.{n.role}", author=n.author, content=n.content) for n in notes)
    return "\n\n".join([*lines, response])


def _ticket(queue: str, conversation: Conversation, turn: StoredTurn) -> tickets.Ticket:
    return tickets.Ticket(
        kind="handoff",
        queue=queue,
        conversation_id=conversation.id,
        user_id=conversation.user_id,
        reason=turn.reply["reason"],
        domain=turn.reply["domain"],
        confidence=turn.reply["confidence"],
        decision=mask_values(turn.trace["decision"], turn.message),
        trace_id=turn.trace_id,
    )


def _comparison(shadow: Shadow, conversation: Conversation, turn: StoredTurn) -> Comparison:
    ours, theirs = shadow.ours, shadow.theirs
    return Comparison(
        turn.trace_id,
        conversation.id,
        turn.created_at,
        ours.confidence,
        ours.outcome,
        ours.domain,
        mask_values(ours.response, turn.message, [source.content for source in ours.sources]),
        *(
            (theirs.outcome, theirs.domain, mask_values(theirs.response, turn.message))
            if theirs
            else ()
        ),
    )
