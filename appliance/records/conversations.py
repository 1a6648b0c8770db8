"""Conversations and their turns."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from appliance.errors import ConflictError
from appliance.records.database import metadata, now

conversations = sa.Table(
    "conversations",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    *(sa.Column(name, sa.Text) for name in ("owner", "user_id", "state", "updated_at")),
    sa.Column("turn_count", sa.Integer),
)
turns = sa.Table(
    "turns",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    *(
        sa.Column(name, sa.Text)
        for name in ("trace_id", "conversation_id", "created_at", "outcome", "domain", "message")
    ),
    sa.Column("number", sa.Integer),
    sa.Column("milliseconds", sa.Float),
    sa.Column("reply", sa.JSON),
    sa.Column("trace", sa.JSON),
)


@dataclass(frozen=True, slots=True)
class Conversation:
    id: str
    owner: str
    user_id: str
    state: str = "{}"
    turn_count: int = 0
    updated_at: str = ""


@dataclass(frozen=True, slots=True)
class StoredTurn:
    trace_id: str
    message: str
    reply: dict[str, Any]
    """With its own copy of what was quoted."""
    trace: dict[str, Any]
    created_at: str


def find_conversation(db: sa.Connection, key: str) -> Conversation | None:
    row = db.execute(conversations.select().where(conversations.c.id == key)).mappings().first()
    return Conversation(**row) if row else None


def append_turn(db: sa.Connection, before: Conversation, state: str, turn: StoredTurn) -> None:
    """Refuses if the conversation has moved on since `before` was read."""
    current = find_conversation(db, before.id)
    if (current.turn_count if current else 0) != before.turn_count:
        raise ConflictError("Another message reached this conversation first. Send yours again.")
    values = {"state": state, "turn_count": before.turn_count + 1, "updated_at": now()}
    if current:
        db.execute(conversations.update().where(conversations.c.id == before.id), values)
    else:
        identity = {"id": before.id, "owner": before.owner, "user_id": before.user_id}
        db.execute(conversations.insert(), values | identity)
    db.execute(
        turns.insert(),
        {
            "trace_id": turn.trace_id,
            "conversation_id": before.id,
            "number": before.turn_count + 1,
            "created_at": turn.created_at,
            "outcome": turn.reply["outcome"],
            "domain": turn.reply["domain"],
            "milliseconds": sum(turn.trace["stages"].values()),
            "message": turn.message,
            "reply": turn.reply,
            "trace": turn.trace,
        },
    )


def turns_of(db: sa.Connection, key: str) -> list[StoredTurn]:
    columns = turns.c["trace_id", "message", "reply", "trace", "created_at"]
    query = sa.select(*columns).where(turns.c.conversation_id == key).order_by(turns.c.number)
    return [StoredTurn(*row) for row in db.execute(query)]
