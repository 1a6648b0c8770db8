"""The audit chain: each entry is signed together with the one before it."""

import hmac
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import sqlalchemy as sa

from appliance.records.database import metadata, now
from appliance.records.keys import keys_of
from appliance.records.masking import mask_values

SIGNED = ("sequence", "at", "actor", "user_id", "action", "subject", "details")
entries = sa.Table(
    "audit",
    metadata,
    sa.Column("sequence", sa.Integer, primary_key=True),
    *(sa.Column(name, sa.Text) for name in (*SIGNED[1:], "signature")),
)
_LAST = sa.select(entries.c.sequence, entries.c.signature).order_by(entries.c.sequence.desc())


class Actor(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def user_id(self) -> str: ...


@dataclass(frozen=True, slots=True)
class Head:
    """The end of the chain. A copy kept elsewhere shows whether entries were cut from it."""

    sequence: int = 0
    signature: str = ""

    def __str__(self) -> str:
        return f"{self.sequence}:{self.signature}"


def record(
    db: sa.Connection,
    actor: Actor,
    action: str,
    subject: str = "",
    details: Mapping[str, Any] | None = None,
) -> None:
    """Call it in the transaction of the act itself. `details` are masked; `subject` is an id."""
    append(db, actor.id, actor.user_id, action, subject, mask_values(dict(details or {})))


def append(
    db: sa.Connection, actor: str, user_id: str, action: str, subject: str, details: dict[str, Any]
) -> None:
    """For details that hold nothing typed, and that masking would spoil: digests and addresses."""
    last = head(db)
    text = json.dumps(details, ensure_ascii=False, sort_keys=True)
    values = (last.sequence + 1, now(), actor, user_id, action, subject, text)
    signature = digest(db, last.signature, *values)
    db.execute(entries.insert(), dict(zip(SIGNED, values, strict=True), signature=signature))


def head(db: sa.Connection) -> Head:
    return Head(*db.execute(_LAST.limit(1)).first() or ())


def digest(db: sa.Connection, *values: object) -> str:
    message = json.dumps(values, sort_keys=True, default=repr).encode()
    return hmac.digest(keys_of(db).audit, message, "sha256").hex()
