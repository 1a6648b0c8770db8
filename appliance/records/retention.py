"""Removes what is past its retention, and leaves a chain that still verifies."""

from dataclasses import dataclass

import sqlalchemy as sa

from appliance.records import audit
from appliance.records.audit import Actor, Head, entries
from appliance.records.conversations import conversations, turns
from appliance.records.database import Records, ago
from appliance.records.verification import PURGE, last_purge, verify
from appliance.settings.access import RecordsSettings

_BATCH = 1000


@dataclass(frozen=True, slots=True)
class Purged:
    turns: int
    conversations: int
    entries: int


def purge(records: Records, actor: Actor, settings: RecordsSettings) -> Purged:
    """Refuses a broken chain, since a purge would destroy the evidence of the break."""
    verify(records)
    turns_before = ago(days=settings.retention_days)
    # The permission to remove is signed first, so that an interruption leaves a sound chain.
    with records.writing() as db:
        start, purged_before = last_purge(db)
        signed_before = max(turns_before, purged_before)
        _sign(db, actor, start, signed_before)
    gone = _delete(records, turns.c.id, turns.c.created_at < turns_before)
    ended = _delete(records, conversations.c.id, conversations.c.updated_at < turns_before)
    cutoff = min(turns_before, ago(days=settings.audit_retention_days))
    removed = 0
    while True:
        with records.writing() as db:
            oldest = db.execute(entries.select().order_by(entries.c.sequence).limit(_BATCH)).all()
            count = next((n for n, row in enumerate(oldest) if row.at >= cutoff), len(oldest))
            if not count:
                return Purged(gone, ended, removed)
            start = Head(oldest[count - 1].sequence, oldest[count - 1].signature)
            _sign(db, actor, start, signed_before)
            db.execute(entries.delete().where(entries.c.sequence <= start.sequence))
        removed += count


def _sign(db: sa.Connection, actor: Actor, start: Head, turns_before: str) -> None:
    details = {"start": str(start), "turns_before": turns_before}
    audit.append(db, actor.id, actor.user_id, PURGE, "", details)


def _delete(records: Records, key: sa.ColumnClause[object], old: sa.ColumnElement[bool]) -> int:
    """In short transactions, so that a running server goes on storing turns."""
    assert isinstance(key.table, sa.Table)
    batch = key.table.delete().where(key.in_(sa.select(key).where(old).limit(_BATCH)))
    total = 0
    while True:
        with records.writing() as db:
            count = db.execute(batch).rowcount
        if not count:
            return total
        total += count
