"""Conversations and their turns. Masking, sealing and auditing happen here, for every caller."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from appliance.errors import ConflictError
from appliance.records import audit
from appliance.records.database import metadata, now
from appliance.records.keys import seal, unseal
from appliance.records.masking import mask, mask_values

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
TURN = "turn"
"""The action of a turn's entry in the audit chain."""
ATTESTED = (
    *("trace_id", "conversation_id", "number", "created_at"),
    *("outcome", "domain", "message", "reply", "trace"),
)
# The fields of a reply or a trace that come from the corpus. Any other may repeat what was typed.
_FROM_CORPUS = frozenset(
    {"sources", "related", "titles_from", "candidates", "snapshot", "domain", "outcome"}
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
    if row is None:
        return None
    return Conversation(**{**row, "state": unseal(db, row["state"], f"conversation:{key}")})


def append_turn(db: sa.Connection, before: Conversation, state: str, turn: StoredTurn) -> None:
    """Refuses if the conversation has moved on since `before` was read."""
    current = find_conversation(db, before.id)
    if (current.turn_count if current else 0) != before.turn_count:
        raise ConflictError("Another message reached this conversation first. Send yours again.")
    sealed = seal(db, state, f"conversation:{before.id}")
    values = {"state": sealed, "turn_count": before.turn_count + 1, "updated_at": now()}
    if current:
        db.execute(conversations.update().where(conversations.c.id == before.id), values)
    else:
        identity = {"id": before.id, "owner": before.owner, "user_id": before.user_id}
        db.execute(conversations.insert(), values | identity)
    quotations = [source["content"] for source in turn.reply.get("sources", ())]
    row = {
        "trace_id": turn.trace_id,
        "conversation_id": before.id,
        "number": before.turn_count + 1,
        "created_at": turn.created_at,
        "outcome": turn.reply["outcome"],
        "domain": turn.reply["domain"],
        "milliseconds": sum(turn.trace["stages"].values()),
        "message": mask(turn.message),
        "reply": _masked(turn.reply, turn.message, quotations),
        "trace": _masked(turn.trace, turn.message, quotations),
    }
    db.execute(turns.insert(), row)
    details = {"created_at": turn.created_at, "digest": turn_digest(db, row)}
    audit.append(db, before.owner, before.user_id, TURN, turn.trace_id, details)


def turn_digest(db: sa.Connection, row: Mapping[Any, Any]) -> str:
    """The chain holds this and not the text, so a purge can remove the text."""
    # As JSON gives it back: tuples as lists, and every key as text.
    return audit.digest(db, *json.loads(json.dumps([row[name] for name in ATTESTED])))


def turns_of(db: sa.Connection, key: str) -> list[StoredTurn]:
    columns = turns.c["trace_id", "message", "reply", "trace", "created_at"]
    query = sa.select(*columns).where(turns.c.conversation_id == key).order_by(turns.c.number)
    return [StoredTurn(*row) for row in db.execute(query)]


def folders_of(paths: Iterable[str]) -> tuple[str, ...]:
    """All that a record needs of some documents to tell later who may read it."""
    return tuple(sorted({path[: path.rfind("/") + 1] for path in paths} - {""}))


def _masked(fields: dict[str, Any], message: str, quotations: list[str]) -> dict[str, Any]:
    typed = {name: value for name, value in fields.items() if name not in _FROM_CORPUS}
    return {**fields, **mask_values(typed, message, quotations)}
