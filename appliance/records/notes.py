"""What reaches a conversation between turns: an operator's replies, and notices."""

from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from appliance.records.database import metadata, now
from appliance.records.keys import seal, unseal

notes = sa.Table(
    "notes",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    *(sa.Column(name, sa.Text) for name in ("conversation_id", "role", "content", "created_at")),
    sa.Column("author", sa.Text),
    sa.Column("seen", sa.Boolean),
)


@dataclass(frozen=True, slots=True)
class Note:
    id: int
    role: Literal["operator", "notice"]
    content: str
    created_at: str
    author: str | None
    seen: bool


def add_note(
    db: sa.Connection, conversation_id: str, content: str, author: str | None = None
) -> None:
    """With no author it is a notice. It is sealed, since its reader needs it unmasked."""
    content = seal(db, content, f"note:{conversation_id}")
    role = "operator" if author else "notice"
    row = {"conversation_id": conversation_id, "role": role, "content": content, "author": author}
    db.execute(notes.insert(), row | {"created_at": now(), "seen": False})


def notes_of(db: sa.Connection, conversation_id: str) -> list[Note]:
    columns = notes.c["id", "role", "content", "created_at", "author", "seen"]
    query = sa.select(*columns).where(notes.c.conversation_id == conversation_id)
    rows = db.execute(query.order_by(notes.c.id)).mappings().all()
    context = f"note:{conversation_id}"
    return [Note(**{**row, "content": unseal(db, row["content"], context)}) for row in rows]


def mark_seen(db: sa.Connection, conversation_id: str, up_to: int) -> None:
    own = notes.update().where(notes.c.conversation_id == conversation_id, notes.c.id <= up_to)
    db.execute(own, {"seen": True})
