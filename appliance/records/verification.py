"""Checks the audit chain, and the stored turns against it."""

import json
import re
from collections.abc import Iterator

import sqlalchemy as sa

from appliance.errors import ApplianceError
from appliance.records import audit
from appliance.records.audit import SIGNED, Head, entries
from appliance.records.conversations import ATTESTED, TURN, turn_digest, turns
from appliance.records.database import Records

PURGE = "purge"
_BATCH = 500


class BrokenChainError(ApplianceError):
    def __init__(self, finding: str) -> None:
        super().__init__(f"{finding} Keep a copy of the records, and compare them with a backup.")


def parse_head(text: str) -> Head:
    if not (match := re.fullmatch(r"([0-9]{1,18}):([0-9a-f]{64})?", text.strip())):
        raise ApplianceError("That is not a head. Give the line that `audit head` printed.")
    return Head(int(match[1]), match[2] or "")


def entries_with_turns(
    records: Records, *conditions: sa.ColumnElement[bool]
) -> Iterator[sa.RowMapping]:
    """In order, and in short reads: a long one would keep the server from writing."""
    of_turn = (entries.c.action == TURN) & (entries.c.subject == turns.c.trace_id)
    query = (
        sa.select(entries, turns.c.id, *turns.c[ATTESTED])
        .outerjoin(turns, of_turn)
        .where(*conditions)
    )
    query = rest = query.order_by(entries.c.sequence).limit(_BATCH)
    while True:
        with records.reading() as db:
            try:
                rows = db.execute(rest).mappings().all()
            except ValueError:
                raise BrokenChainError("A stored turn is no longer valid JSON.") from None
        if not rows:
            return
        yield from rows
        rest = query.where(entries.c.sequence > rows[-1]["sequence"])


def verify(records: Records, exported: Head | None = None) -> Head:
    """The chain's head, if nothing was edited, removed or added since it was written."""
    with records.reading() as db:
        start, turns_before = last_purge(db)
        last, last_turn = start, None
        for row in entries_with_turns(records, entries.c.sequence > start.sequence):
            number = row["sequence"]
            if number != last.sequence + 1:
                raise BrokenChainError(f"Audit entry {last.sequence + 1} was removed.")
            if row["signature"] != audit.digest(db, last.signature, *(row[n] for n in SIGNED)):
                raise BrokenChainError(f"Audit entry {number} was edited.")
            last = Head(number, row["signature"])
            if exported and exported.sequence == number and exported != last:
                raise BrokenChainError(f"Audit entry {number} is not the one that was exported.")
            if row["action"] == TURN:
                _check_turn(db, row, turns_before)
            if row["id"] is not None:
                # Turns are numbered in the order of their entries, so an added one is in a gap.
                if row["id"] - 1 != last_turn:
                    _check_no_turn(db, last_turn, turns.c.id < row["id"])
                last_turn = row["id"]
        if exported and exported.sequence > last.sequence:
            raise BrokenChainError(f"The audit entries after {last.sequence} were removed.")
        if exported and 0 < exported.sequence <= start.sequence and exported != start:
            raise ApplianceError("That head's entry has been purged. Give a later head.")
        meanwhile = sa.select(entries.c.subject).where(entries.c.sequence > last.sequence)
        _check_no_turn(db, last_turn, turns.c.trace_id.not_in(meanwhile))
        early = sa.select(entries.c.sequence).where(entries.c.sequence <= start.sequence)
        if (number := db.scalar(early.limit(1))) is not None:
            raise BrokenChainError(f"Audit entry {number} was added before the chain's start.")
    return last


def last_purge(db: sa.Connection) -> tuple[Head, str]:
    """Where the chain now starts, and before when turns may be gone. Its entry is checked too."""
    query = sa.select(entries.c.sequence, entries.c.details).where(entries.c.action == PURGE)
    row = db.execute(query.order_by(entries.c.sequence.desc()).limit(1)).first()
    if row is None:
        return Head(), ""
    try:
        details = json.loads(row.details)
        start, turns_before = parse_head(details["start"]), str(details["turns_before"])
    except (ValueError, LookupError, TypeError, AttributeError, ApplianceError):
        raise BrokenChainError(f"Audit entry {row.sequence} was edited.") from None
    if start.sequence >= row.sequence:
        raise BrokenChainError(f"Audit entry {row.sequence} was edited.")
    return start, turns_before


def _check_turn(db: sa.Connection, row: sa.RowMapping, turns_before: str) -> None:
    details, turn = json.loads(row["details"]), f"The turn of audit entry {row['sequence']}"
    if row["trace_id"] is None:
        if details["created_at"] >= turns_before:
            raise BrokenChainError(f"{turn} was removed.")
    elif turn_digest(db, row) != details["digest"]:
        raise BrokenChainError(f"{turn} was edited.")


def _check_no_turn(db: sa.Connection, after: int | None, where: sa.ColumnElement[bool]) -> None:
    later = sa.true() if after is None else turns.c.id > after
    if trace_id := db.scalar(sa.select(turns.c.trace_id).where(later, where).limit(1)):
        raise BrokenChainError(f"Turn {trace_id} has no audit entry.")
