"""Evaluation cases that process owners made of past turns. They outlive those turns."""

from dataclasses import asdict, dataclass, field

import sqlalchemy as sa

from appliance.records import audit
from appliance.records.database import metadata, now

gap_cases = sa.Table(
    "gap_cases",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    *(sa.Column(name, sa.Text) for name in ("path", "content", "created_at")),
)


@dataclass(frozen=True, slots=True)
class GapCase:
    id: str
    path: str
    """Of the document that should answer, or empty. Only its readers see the case."""
    content: str
    """A line of a case file."""
    created_at: str = field(default_factory=now)


def save_gap_case(db: sa.Connection, actor: audit.Actor, case: GapCase) -> None:
    db.execute(gap_cases.insert(), asdict(case))
    audit.record(db, actor, "evaluation_case.save", case.id)


def remove_gap_case(db: sa.Connection, actor: audit.Actor, key: str) -> None:
    db.execute(gap_cases.delete().where(gap_cases.c.id == key))
    audit.record(db, actor, "evaluation_case.remove", key)


def saved_gap_cases(db: sa.Connection) -> list[GapCase]:
    """Newest first."""
    query = gap_cases.select().order_by(gap_cases.c.created_at.desc())
    return [GapCase(**row) for row in db.execute(query).mappings()]
