"""Removes what is past its retention, and leaves a chain that still verifies."""

from dataclasses import dataclass

import sqlalchemy as sa

from appliance.records import audit
from appliance.records.audit import Actor, Head, entries
from appliance.records.cases import cases
from appliance.records.comparisons import comparisons
from appliance.records.conversations import conversations, turns
from appliance.records.database import Records, ago
from appliance.records.notes import notes
from appliance.records.outbox import outbox
from appliance.records.receipts import receipts
from appliance.records.tickets import tickets
from appliance.records.verification import PURGE, last_purge, verify
from appliance.settings.access import RecordsSettings

_BATCH = 1000


@dataclass(frozen=True, slots=True)
class Purged:
    turns: int
    conversations: int
    entries: int
    cases: int


def purge(records: Records, actor: Actor, settings: RecordsSettings) -> Purged:
    """Refuses a broken chain, since a purge would destroy the evidence of the break."""
    verify(records)
    turns_before = ago(days=settings.retention_days)
    # The permission to remove is signed first, so that an interruption leaves a sound chain.
    with records.writing() as db:
        start, purged_before = last_purge(db)
        signed_before = max(turns_before, purged_before)
        _sign(db, actor, start, signed_before)
    gone, ended = _delete_turns(records, turns_before)
    closed = _delete_cases(records, actor, ago(days=settings.case_retention_days))
    cutoff = min(turns_before, ago(days=settings.audit_retention_days))
    removed = 0
    while True:
        with records.writing() as db:
            oldest = db.execute(entries.select().order_by(entries.c.sequence).limit(_BATCH)).all()
            count = next((n for n, row in enumerate(oldest) if row.at >= cutoff), len(oldest))
            if not count:
                return Purged(gone, ended, removed, closed)
            start = Head(oldest[count - 1].sequence, oldest[count - 1].signature)
            _sign(db, actor, start, signed_before)
            db.execute(entries.delete().where(entries.c.sequence <= start.sequence))
        removed += count


def _sign(db: sa.Connection, actor: Actor, start: Head, turns_before: str) -> None:
    details = {"start": str(start), "turns_before": turns_before}
    audit.append(db, actor.id, actor.user_id, PURGE, "", details)


def _delete_turns(records: Records, before: str) -> tuple[int, int]:
    """Oldest first and in short transactions, so that a running server goes on storing turns."""
    oldest = sa.select(turns.c.id, turns.c.conversation_id, turns.c.created_at).order_by(turns.c.id)
    gone = ended = 0
    while True:
        with records.writing() as db:
            old = [row for row in db.execute(oldest.limit(_BATCH)) if row.created_at < before]
            if not old:
                return gone, ended
            gone += db.execute(turns.delete().where(turns.c.id.in_([r.id for r in old]))).rowcount
            touched = {row.conversation_id for row in old}
            _delete_copies(db, touched, before)
            emptied = conversations.delete().where(
                conversations.c.id.in_(touched),
                ~sa.exists().where(turns.c.conversation_id == conversations.c.id),
            )
            ended += db.execute(emptied).rowcount


def _delete_copies(db: sa.Connection, keys: set[str], before: str) -> None:
    """What was said in those turns and between them, in case their conversation goes on."""
    for table in (notes, comparisons):
        old = table.c.conversation_id.in_(keys) & (table.c.created_at < before)
        db.execute(table.delete().where(old))
    # A receipt has no date. But a turn leaves at most one, so any beyond the turns left are old.
    order = sa.literal_column("rowid", sa.Integer)
    for key in keys:
        left = db.scalar(sa.select(sa.func.count()).where(turns.c.conversation_id == key))
        own = sa.select(receipts.c.message_id).where(receipts.c.conversation_id == key)
        surplus = own.order_by(order.desc()).offset(left).correlate(None)
        db.execute(
            receipts.delete().where(
                receipts.c.conversation_id == key, receipts.c.message_id.in_(surplus)
            )
        )


def _delete_cases(records: Records, actor: Actor, before: str) -> int:
    """One that still waits for delivery stays, however old."""
    pending = sa.select(outbox.c.folio).where(outbox.c.status == "pending")
    old = sa.select(cases.c.folio).where(cases.c.created_at < before, cases.c.folio.not_in(pending))
    with records.writing() as db:
        db.execute(tickets.delete().where(tickets.c.folio.in_(old)))
        if count := db.execute(cases.delete().where(cases.c.folio.in_(old))).rowcount:
            audit.record(db, actor, "purge.cases", "", {"before": before, "count": count})
    return count
