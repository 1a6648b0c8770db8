"""Cases: what a confirmed procedure leaves."""

from dataclasses import asdict, dataclass
from typing import Literal

import sqlalchemy as sa

from appliance.records.database import metadata
from appliance.records.keys import seal, unseal
from appliance.records.outbox import outbox

Status = Literal["recorded", "pending", "delivered", "rejected"]

cases = sa.Table(
    "cases",
    metadata,
    sa.Column("folio", sa.Text, primary_key=True),
    *(sa.Column(name, sa.Text) for name in ("flow", "name", "domain", "conversation_id", "owner")),
    *(sa.Column(name, sa.Text) for name in ("user_id", "created_at", "content", "due")),
    sa.Column("readers", sa.JSON),
)


@dataclass(frozen=True, slots=True)
class Case:
    folio: str
    flow: str
    name: str
    domain: str
    conversation_id: str
    owner: str
    user_id: str
    created_at: str
    content: str
    """Sealed while it is stored."""
    due: str | None
    readers: list[str]
    status: Status = "recorded"
    overdue: bool = False
    detail: str = ""


_WITH_DELIVERY = sa.select(
    cases,
    sa.func.coalesce(outbox.c.status, "recorded").label("status"),
    sa.func.coalesce(outbox.c.overdue, False).label("overdue"),
    sa.func.coalesce(outbox.c.detail, "").label("detail"),
).outerjoin(outbox, outbox.c.folio == cases.c.folio)


def add_case(db: sa.Connection, case: Case) -> None:
    row = {key: value for key, value in asdict(case).items() if key in cases.c}
    db.execute(cases.insert(), row | {"content": seal(db, case.content, f"case:{case.folio}")})


def find_case(db: sa.Connection, folio: str) -> Case | None:
    row = db.execute(_WITH_DELIVERY.where(cases.c.folio == folio)).mappings().first()
    return _opened(db, row) if row else None


def cases_of(db: sa.Connection, owner: str, user_id: str, limit: int, offset: int) -> list[Case]:
    """Newest first."""
    own = _WITH_DELIVERY.where(cases.c.owner == owner, cases.c.user_id == user_id)
    page = own.order_by(cases.c.created_at.desc()).limit(limit).offset(offset)
    return [_opened(db, row) for row in db.execute(page).mappings().all()]


def _opened(db: sa.Connection, row: sa.RowMapping) -> Case:
    return Case(**{**row, "content": unseal(db, row["content"], f"case:{row['folio']}")})
