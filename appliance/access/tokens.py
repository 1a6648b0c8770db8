"""API tokens."""

from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from appliance.access.credentials import checked_groups, checked_roles, hashed, new_secret
from appliance.access.principal import Principal
from appliance.errors import ApplianceError, NotFoundError
from appliance.records import audit
from appliance.records.database import metadata, now

tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    *(sa.Column(name, sa.Text) for name in ("name", "secret_hash", "created_at", "revoked_at")),
    *(sa.Column(name, sa.JSON) for name in ("roles", "groups")),
)
_LIVE = tokens.select().where(tokens.c.revoked_at.is_(None))
_BY_SECRET = _LIVE.where(tokens.c.secret_hash == sa.bindparam("hash"))


def create_token(
    db: sa.Connection,
    actor: Principal,
    name: str,
    roles: Iterable[str] = (),
    groups: Iterable[str] = (),
) -> str:
    """The secret, which cannot be had again."""
    if not (name.strip() and name.isprintable() and len(name) <= 64):
        raise ApplianceError("A token's name has 1 to 64 printable characters. Choose another.")
    # The prefix lets a scanner for leaked secrets recognise one, and keeps a dash from leading.
    secret = f"apl_{new_secret()}"
    grants = {"name": name, "roles": checked_roles(roles), "groups": checked_groups(groups)}
    values = {**grants, "secret_hash": hashed(secret), "created_at": now()}
    key = db.scalar(tokens.insert().values(values).returning(tokens.c.id))
    audit.record(db, actor, "token.create", f"token:{key}", grants)
    return secret


def revoke_tokens(db: sa.Connection, actor: Principal, which: str) -> int:
    """`which` is an id such as `token:3`, or else a name, which several tokens may share."""
    live = live_tokens(db)
    found = [t for t in live if f"token:{t.id}" == which] or [t for t in live if t.name == which]
    if not found:
        raise NotFoundError(f"No live token is called '{which}'. See `appliance tokens list`.")
    for token in found:
        db.execute(tokens.update().where(tokens.c.id == token.id), {"revoked_at": now()})
        audit.record(db, actor, "token.revoke", f"token:{token.id}")
    return len(found)


def live_tokens(db: sa.Connection) -> Sequence[sa.Row[Any]]:
    return db.execute(_LIVE.order_by(tokens.c.id)).all()


def token_holder(db: sa.Connection, secret: str) -> Principal | None:
    row = db.execute(_BY_SECRET, {"hash": hashed(secret)}).first()
    if row is None:
        return None
    return Principal(
        f"token:{row.id}", row.name, frozenset(row.groups), frozenset(row.roles), row.name
    )
