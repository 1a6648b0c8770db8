"""Browser sessions, and the one-time link that opens the first."""

import hmac
from contextlib import suppress

import sqlalchemy as sa

from appliance.access.accounts import Account, accounts, find_account, sessions, store_account
from appliance.access.credentials import NotSignedInError, checked_groups, hashed, new_secret
from appliance.access.principal import Principal
from appliance.errors import UnavailableError
from appliance.records import audit
from appliance.records.database import Records, ago, metadata, now
from appliance.settings.access import ROLES, AccessSettings

LINK_MINUTES = 30
# The brackets keep anyone else from having this name.
_INSTALLER = "(instalador)"
links = sa.Table(
    "sign_in_links",
    metadata,
    sa.Column("secret_hash", sa.Text, primary_key=True),
    sa.Column("created_at", sa.Text),
)


def open_session(
    db: sa.Connection, settings: AccessSettings, account: Account, address: str
) -> str:
    """The secret for the cookie. It is always new: the browser never chooses it."""
    db.execute(sessions.delete().where(~_alive(settings)))
    secret, at, who = new_secret(), now(), account.principal
    values = {"account": account.name, "created_at": at, "seen_at": at}
    db.execute(sessions.insert(), values | {"secret_hash": hashed(secret)})
    details = {"address": address, "source": account.source, "roles": account.roles}
    audit.append(db, who.id, who.user_id, "sign_in", who.id, details | {"groups": account.groups})
    return secret


def session_holder(
    records: Records, settings: AccessSettings, secret: str, *, active: bool = True
) -> Principal | None:
    """A request that is not `active`, such as a page's polling, does not put off expiry."""
    this = sessions.c.secret_hash == hashed(secret)
    query = sa.select(sessions.c.seen_at, accounts).where(
        this, _alive(settings), accounts.c.name == sessions.c.account, ~accounts.c.disabled
    )
    with records.reading() as db:
        row = db.execute(query).mappings().first()
    if row is None:
        return None
    # Noting it only once a minute keeps a second write off nearly every request.
    if active and row["seen_at"] < ago(minutes=1):
        with suppress(UnavailableError), records.writing() as db:
            db.execute(sessions.update().where(this), {"seen_at": now()})
    return Account(**{column.name: row[column] for column in accounts.c}).principal


def close_session(db: sa.Connection, secret: str) -> None:
    ended = sessions.delete().where(sessions.c.secret_hash == hashed(secret))
    if name := db.scalar(ended.returning(sessions.c.account)):
        audit.append(db, f"user:{name}", name, "sign_out", f"user:{name}", {})


def csrf_token(secret: str) -> str:
    """Only a page served to the holder of the cookie can know it, and it hides the cookie."""
    return hmac.digest(secret.encode(errors="replace"), b"csrf", "sha256").hex()


def create_link(db: sa.Connection, actor: Principal, settings: AccessSettings) -> str | None:
    """For whoever runs the server, who can read its files anyway. It replaces any earlier link."""
    existing = find_account(db, _INSTALLER)
    if existing and existing.disabled:
        return None
    groups = checked_groups(group for named in settings.folders.values() for group in named)
    store_account(db, Account(_INSTALLER, "Instalación", "link", [*ROLES], groups))
    code = new_secret()
    db.execute(links.delete())
    db.execute(links.insert(), {"secret_hash": hashed(code), "created_at": now()})
    audit.record(db, actor, "link.create", f"user:{_INSTALLER}")
    return code


def use_link(records: Records, settings: AccessSettings, code: str, address: str) -> str:
    fresh = (links.c.secret_hash == hashed(code)) & (links.c.created_at > ago(minutes=LINK_MINUTES))
    with records.writing() as db:
        used, account = db.execute(links.delete().where(fresh)), find_account(db, _INSTALLER)
        if not used.rowcount or account is None or account.disabled:
            raise NotSignedInError("That link was used or has expired. Run `appliance up` again.")
        return open_session(db, settings, account, address)


def _alive(settings: AccessSettings) -> sa.ColumnElement[bool]:
    return (sessions.c.seen_at > ago(minutes=settings.idle_minutes)) & (
        sessions.c.created_at > ago(hours=settings.session_hours)
    )
