"""Shadow turns: what this assistant would have said, beside what the previous path said."""

from dataclasses import asdict, dataclass

import sqlalchemy as sa

from appliance.records.database import metadata

comparisons = sa.Table(
    "comparisons",
    metadata,
    *(sa.Column(name, sa.Text) for name in ("trace_id", "conversation_id", "created_at")),
    *(
        sa.Column(f"{side}_{part}", sa.Text)
        for side in ("our", "their")
        for part in ("outcome", "domain", "response")
    ),
    sa.Column("confidence", sa.Float),
)


@dataclass(frozen=True, slots=True)
class Comparison:
    trace_id: str
    conversation_id: str
    created_at: str
    confidence: float
    our_outcome: str
    our_domain: str | None
    our_response: str
    their_outcome: str | None = None
    their_domain: str | None = None
    their_response: str | None = None
    """None when the turn went to the queue."""


def add_comparison(db: sa.Connection, comparison: Comparison) -> None:
    db.execute(comparisons.insert(), asdict(comparison))


def comparisons_since(db: sa.Connection, since: str) -> list[Comparison]:
    query = comparisons.select().where(comparisons.c.created_at >= since)
    rows = db.execute(query.order_by(comparisons.c.created_at)).mappings()
    return [Comparison(**row) for row in rows]
