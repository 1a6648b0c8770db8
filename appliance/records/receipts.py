"""The reply that each identified message got, so that a repeat gets the same one."""

import sqlalchemy as sa

from appliance.records.database import metadata
from appliance.records.keys import seal, unseal

receipts = sa.Table(
    "receipts",
    metadata,
    *(sa.Column(name, sa.Text) for name in ("conversation_id", "message_id", "content")),
)


def add_receipt(db: sa.Connection, conversation_id: str, message_id: str, content: str) -> None:
    content = seal(db, content, f"receipt:{conversation_id}")
    row = {"conversation_id": conversation_id, "message_id": message_id, "content": content}
    db.execute(receipts.insert(), row)


def find_receipt(db: sa.Connection, conversation_id: str, message_id: str) -> str | None:
    own = (receipts.c.conversation_id == conversation_id) & (receipts.c.message_id == message_id)
    content: str | None = db.scalar(sa.select(receipts.c.content).where(own))
    return content and unseal(db, content, f"receipt:{conversation_id}")
