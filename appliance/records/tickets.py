"""Tickets that wait for a person, and the operators who are on duty."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import sqlalchemy as sa

from appliance.records.database import metadata, now

tickets = sa.Table(
    "tickets",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    *(sa.Column(name, sa.Text) for name in ("conversation_id", "kind", "queue", "user_id")),
    *(sa.Column(name, sa.Text) for name in ("reason", "created_at", "domain", "trace_id", "folio")),
    *(sa.Column(name, sa.Text) for name in ("operator", "operator_name", "claimed_until")),
    *(sa.Column(name, sa.Text) for name in ("closed_at", "closed_by")),
    sa.Column("confidence", sa.Float),
    sa.Column("decision", sa.JSON),
)
duty = sa.Table(
    "duty", metadata, *(sa.Column(name, sa.Text) for name in ("operator", "queue", "until"))
)
_OPEN = tickets.c.closed_at.is_(None)

Status = Literal["waiting", "claimed", "closed"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Ticket:
    id: int = 0
    kind: Literal["handoff", "delivery"]
    """Only a hand-off puts its operator in the assistant's place."""
    queue: str
    conversation_id: str | None
    user_id: str
    reason: str
    created_at: str = field(default_factory=now)
    domain: str | None = None
    confidence: float | None = None
    decision: dict[str, Any] = field(default_factory=dict)
    trace_id: str | None = None
    folio: str | None = None
    operator: str | None = None
    operator_name: str | None = None
    claimed_until: str | None = None
    closed_at: str | None = None
    closed_by: Literal["operator", "employee", "system"] | None = None

    @property
    def status(self) -> Status:
        if self.closed_at:
            return "closed"
        return "claimed" if (self.claimed_until or "") > now() else "waiting"

    def covers(self, moment: str) -> bool:
        """What the employee says after it has closed is no longer the operator's business."""
        return self.closed_at is None or moment <= self.closed_at


def add_ticket(db: sa.Connection, ticket: Ticket) -> int:
    values = {key: value for key, value in asdict(ticket).items() if key != "id"}
    return int(db.execute(tickets.insert().returning(tickets.c.id), values).scalar_one())


def update_ticket(db: sa.Connection, key: int, **values: object) -> None:
    db.execute(tickets.update().where(tickets.c.id == key, _OPEN), values)


def find_ticket(db: sa.Connection, key: int) -> Ticket | None:
    return next(iter(_select(db, tickets.c.id == key)), None) if 0 < key < 2**63 else None


def open_handoff(db: sa.Connection, conversation_id: str) -> Ticket | None:
    own = (tickets.c.conversation_id == conversation_id) & (tickets.c.kind == "handoff")
    return next(iter(_select(db, _OPEN & own)), None)


def open_for_case(db: sa.Connection, folio: str) -> Ticket | None:
    return next(iter(_select(db, _OPEN & (tickets.c.folio == folio))), None)


def open_tickets(
    db: sa.Connection, only: Collection[str], hidden: Collection[str], limit: int, offset: int
) -> list[Ticket]:
    """Oldest first. With `only` empty, of every queue that is not hidden."""
    wanted = tickets.c.queue.in_(only) if only else sa.true()
    return _select(db, _OPEN & wanted & tickets.c.queue.not_in(hidden), limit, offset)


def lapsed_claims(db: sa.Connection) -> list[Ticket]:
    return _select(db, _OPEN & (tickets.c.claimed_until <= now()))


def set_duty(db: sa.Connection, operator: str, queues: Collection[str], until: str) -> None:
    db.execute(duty.delete().where(duty.c.operator == operator))
    for queue in set(queues):
        db.execute(duty.insert(), {"operator": operator, "queue": queue, "until": until})


def staffed_queues(db: sa.Connection) -> frozenset[str]:
    return frozenset(db.scalars(sa.select(duty.c.queue).where(duty.c.until > now())))


def _select(
    db: sa.Connection, condition: sa.ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[Ticket]:
    query = tickets.select().where(condition).order_by(tickets.c.id).limit(limit).offset(offset)
    return [Ticket(**row) for row in db.execute(query).mappings()]
