"""Pages of conversations and of turns, each read along an index however many are stored."""

from dataclasses import dataclass

import sqlalchemy as sa

from appliance.records.conversations import conversations, turns
from appliance.records.feedback import Vote, feedback

# A search by user covers this many of their latest conversations.
_CONVERSATIONS_SEARCHED = 500


@dataclass(frozen=True, slots=True)
class ConversationRow:
    id: str
    updated_at: str
    turn_count: int
    opening: str | None


@dataclass(frozen=True, slots=True)
class TurnRow:
    """Nothing that was said: reading that is audited."""

    trace_id: str
    conversation_id: str
    created_at: str
    outcome: str
    domain: str | None
    milliseconds: float
    user_id: str
    vote: Vote | None


_TURN_ROWS = (
    sa.select(
        *turns.c["trace_id", "conversation_id", "created_at", "outcome", "domain", "milliseconds"],
        conversations.c.user_id,
        feedback.c.vote,
    )
    .join(conversations, conversations.c.id == turns.c.conversation_id)
    .outerjoin(feedback, feedback.c.turn == turns.c.id)
    .order_by(turns.c.id.desc())
)


def conversations_of(
    db: sa.Connection, owner: str, limit: int, offset: int
) -> list[ConversationRow]:
    """Newest first."""
    first = sa.select(turns.c.message).where(turns.c.conversation_id == conversations.c.id)
    opening = first.order_by(turns.c.number).limit(1).scalar_subquery()
    query = _newest_of(owner).add_columns(*conversations.c["updated_at", "turn_count"], opening)
    return [ConversationRow(*row) for row in db.execute(query.limit(limit).offset(offset))]


def find_turn(db: sa.Connection, trace_id: str) -> TurnRow | None:
    row = db.execute(_TURN_ROWS.where(turns.c.trace_id == trace_id)).mappings().first()
    return TurnRow(**row) if row else None


def latest_turns(
    db: sa.Connection, sought: str, outcome: str, limit: int, offset: int
) -> list[TurnRow]:
    """`sought` is a trace id, a conversation id or an account's name. Either may be empty."""
    query, kind = _TURN_ROWS, turns.c.outcome.expression
    if sought:
        own = db.scalars(_newest_of(f"user:{sought.lower()}").limit(_CONVERSATIONS_SEARCHED))
        among = turns.c.conversation_id.in_([sought, *own])
        query = query.where(among | (turns.c.trace_id == sought))
        kind = kind.concat("")  # Keeps SQLite off the index by outcome, which is far the wider.
    if outcome:
        query = query.where(kind == outcome)
    return [TurnRow(**row) for row in db.execute(query.limit(limit).offset(offset)).mappings()]


def _newest_of(owner: str) -> sa.Select[str]:
    own = sa.select(conversations.c.id).where(conversations.c.owner == owner)
    return own.order_by(conversations.c.updated_at.desc())
