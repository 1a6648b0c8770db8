"""Cases on their way to a bank system. A row is written in the same transaction as its case."""

from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from appliance.records.database import ago, metadata, now

outbox = sa.Table(
    "outbox",
    metadata,
    sa.Column("folio", sa.Text, primary_key=True),
    *(sa.Column(name, sa.Text) for name in ("connector", "queue", "status", "detail")),
    *(sa.Column(name, sa.Text) for name in ("next_attempt_at", "overdue_at")),
    sa.Column("attempts", sa.Integer),
    sa.Column("overdue", sa.Boolean),
)
_PENDING = outbox.c.status == "pending"
# A file and not a row, so that it holds while the records are being replaced.
_PAUSED = "outbox.paused"


@dataclass(frozen=True, slots=True)
class Delivery:
    folio: str
    connector: str
    queue: str
    """Where a person hears of it, if it goes wrong."""
    status: str
    detail: str
    next_attempt_at: str
    overdue_at: str
    attempts: int
    overdue: bool


def later(seconds: float) -> str:
    return ago(seconds=-seconds)


def pause(data: Path) -> None:
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    (data / _PAUSED).touch()


def resume(data: Path) -> None:
    (data / _PAUSED).unlink(missing_ok=True)


def is_paused(data: Path) -> bool:
    return (data / _PAUSED).exists()


def enqueue(db: sa.Connection, folio: str, connector: str, queue: str, minutes: float) -> None:
    row = {"folio": folio, "connector": connector, "queue": queue, "status": "pending"}
    times = {"next_attempt_at": now(), "overdue_at": later(60 * minutes)}
    db.execute(outbox.insert(), row | times | {"detail": "", "attempts": 0, "overdue": False})


def next_due(db: sa.Connection, connector: str) -> Delivery | None:
    due = (outbox.c.connector == connector) & (outbox.c.next_attempt_at <= now())
    return next(iter(_select(db, _PENDING & due, limit=1)), None)


def newly_overdue(db: sa.Connection) -> list[Delivery]:
    return _select(db, _PENDING & ~outbox.c.overdue & (outbox.c.overdue_at <= now()))


def undelivered(db: sa.Connection) -> list[Delivery]:
    return _select(db, outbox.c.status != "delivered")


def update_pending(db: sa.Connection, folio: str, **values: object) -> bool:
    """False when the delivery was settled meanwhile."""
    return db.execute(outbox.update().where(_PENDING, outbox.c.folio == folio), values).rowcount > 0


def _select(
    db: sa.Connection, condition: sa.ColumnElement[bool], limit: int | None = None
) -> list[Delivery]:
    query = outbox.select().where(condition).order_by(outbox.c.next_attempt_at).limit(limit)
    return [Delivery(**row) for row in db.execute(query).mappings()]
