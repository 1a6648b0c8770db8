"""People's accounts: the local ones, and the last known state of those from the directory."""

import threading
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, cast

import sqlalchemy as sa
from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from appliance.access.credentials import checked_groups, checked_roles, is_name
from appliance.access.principal import Principal
from appliance.errors import ApplianceError, ConflictError, NotFoundError
from appliance.records import audit
from appliance.records.database import metadata
from appliance.settings.access import Role, canonical

SHORTEST_PASSWORD, LONGEST_PASSWORD = 12, 256
accounts = sa.Table(
    "accounts",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    *(sa.Column(name, sa.Text) for name in ("display_name", "source", "password_hash")),
    *(sa.Column(name, sa.JSON) for name in ("roles", "groups")),
    sa.Column("disabled", sa.Boolean),
)
sessions = sa.Table(
    "sessions",
    metadata,
    sa.Column("secret_hash", sa.Text, primary_key=True),
    *(sa.Column(name, sa.Text) for name in ("account", "created_at", "seen_at")),
)
# OWASP's Argon2id profile for little memory: 19 MiB, two passes. Two at a time bound that memory.
_HASHER = PasswordHasher(time_cost=2, memory_cost=19_456, parallelism=1)
_HASHING = threading.Semaphore(2)


@dataclass(frozen=True, slots=True)
class Account:
    name: str
    display_name: str
    source: Literal["local", "directory", "link"]
    roles: list[str]
    groups: list[str]
    password_hash: str | None = None
    disabled: bool = False

    @property
    def principal(self) -> Principal:
        roles = cast(frozenset[Role], frozenset(self.roles))
        return Principal(
            f"user:{self.name}", self.name, frozenset(self.groups), roles, self.display_name
        )


def find_account(db: sa.Connection, name: str) -> Account | None:
    row = db.execute(accounts.select().where(accounts.c.name == canonical(name))).mappings().first()
    return Account(**row) if row else None


def all_accounts(db: sa.Connection) -> list[Account]:
    rows = db.execute(accounts.select().order_by(accounts.c.name)).mappings()
    return [Account(**row) for row in rows]


def store_account(db: sa.Connection, account: Account) -> None:
    update = accounts.update().where(accounts.c.name == account.name)
    if not db.execute(update, asdict(account)).rowcount:
        db.execute(accounts.insert(), asdict(account))


def add_account(
    db: sa.Connection,
    actor: Principal,
    name: str,
    password: str,
    roles: Iterable[str] = (),
    groups: Iterable[str] = (),
    display_name: str = "",
) -> None:
    if not is_name(name := canonical(name)):
        raise ApplianceError("A name has up to 64 letters, digits or . _ - @. Choose another.")
    if find_account(db, name):
        raise ConflictError(f"The account '{name}' exists. Change it with `appliance users set`.")
    roles, groups = checked_roles(roles), checked_groups(groups)
    store_account(db, Account(name, display_name or name, "local", roles, groups, _hash(password)))
    audit.record(db, actor, "user.add", f"user:{name}", {"roles": roles, "groups": groups})


def set_grants(
    db: sa.Connection,
    actor: Principal,
    name: str,
    roles: Iterable[str] | None,
    groups: Iterable[str] | None,
) -> None:
    """None leaves that grant as it is. Open sessions follow at once."""
    account = _local(db, name)
    grants: dict[str, Any] = {
        "roles": account.roles if roles is None else checked_roles(roles),
        "groups": account.groups if groups is None else checked_groups(groups),
    }
    store_account(db, replace(account, **grants))
    audit.record(db, actor, "user.set", account.principal.id, grants)


def set_password(db: sa.Connection, actor: Principal, name: str, password: str) -> None:
    account = replace(_local(db, name), password_hash=_hash(password))
    _store_and_sign_out(db, actor, account, "user.password")


def set_disabled(db: sa.Connection, actor: Principal, name: str, disabled: bool) -> None:
    """No account is ever deleted: someone given its name would inherit its conversations."""
    account = replace(_existing(db, name), disabled=disabled)
    _store_and_sign_out(db, actor, account, "user.disable" if disabled else "user.enable")


def password_matches(account: Account | None, password: str) -> bool:
    """Takes as long for an account that does not exist."""
    with _HASHING:
        if account is None or account.password_hash is None:
            _HASHER.hash(password)
            return False
        try:
            return _HASHER.verify(account.password_hash, password)
        except (VerificationError, InvalidHashError):
            return False


def _hash(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise ApplianceError(
            f"A password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters. Choose another."
        )
    return _HASHER.hash(password)


def _store_and_sign_out(db: sa.Connection, actor: Principal, account: Account, action: str) -> None:
    store_account(db, account)
    db.execute(sessions.delete().where(sessions.c.account == account.name))
    audit.record(db, actor, action, account.principal.id)


def _existing(db: sa.Connection, name: str) -> Account:
    if account := find_account(db, name):
        return account
    raise NotFoundError(f"There is no account '{name}'. See `appliance users list`.")


def _local(db: sa.Connection, name: str) -> Account:
    if (account := _existing(db, name)).source != "local":
        raise ApplianceError(f"'{name}' is not a local account. Here it can only be disabled.")
    return account
