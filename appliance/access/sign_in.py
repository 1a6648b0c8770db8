"""Signing in with a password, against a local account or the directory."""

import sqlalchemy as sa

from appliance.access.accounts import (
    LONGEST_PASSWORD,
    Account,
    find_account,
    password_matches,
    store_account,
)
from appliance.access.credentials import NotSignedInError, ThrottledError, is_name
from appliance.access.sessions import open_session
from appliance.errors import UnavailableError
from appliance.records import audit
from appliance.records.database import Records, ago, metadata, now
from appliance.settings.access import AccessSettings, canonical
from appliance.settings.site import Site

attempts = sa.Table(
    "sign_in_attempts",
    metadata,
    *(sa.Column(name, sa.Text) for name in ("account", "address", "at")),
)


def sign_in(records: Records, site: Site, name: str, password: str, address: str) -> str:
    """The secret of a new session."""
    name, settings = canonical(name), site.settings.access
    # The attempt is counted before it is judged, so that many at once cannot pass the limit.
    with records.writing() as db:
        attempt = _count_attempt(db, settings, name, address)
        known = find_account(db, name)
    try:
        proven = _prove(site, known, name, password)
    except UnavailableError:
        with records.writing() as db:
            db.execute(attempts.delete().filter_by(**attempt))
        raise
    with records.writing() as db:
        if proven and _still_stands(proven, find_account(db, proven.name)):
            if proven.source == "directory":
                store_account(db, proven)
            forgive(db, name)
            return open_session(db, settings, proven, address)
        # An unknown name is left out: it is often a password typed in the wrong box.
        subject = known.principal.id if known else ""
        audit.append(db, "anonymous", "", "sign_in.refused", subject, {"address": address})
    raise NotSignedInError("The name or the password is wrong. Try again.")


def forgive(db: sa.Connection, name: str) -> None:
    db.execute(attempts.delete().where(attempts.c.account == audit.digest(db, canonical(name))))


def _count_attempt(
    db: sa.Connection, settings: AccessSettings, name: str, address: str
) -> dict[str, str]:
    db.execute(attempts.delete().where(attempts.c.at < ago(minutes=settings.lockout_minutes)))
    attempt = {"account": audit.digest(db, name), "address": address, "at": now()}
    limits = {"account": settings.failures_per_account, "address": settings.failures_per_address}
    for column, limit in limits.items():
        count = sa.select(sa.func.count()).where(attempts.c[column] == attempt[column])
        if db.execute(count).scalar_one() >= limit:
            minutes = settings.lockout_minutes
            raise ThrottledError(f"Too many failed sign-ins. Wait {minutes} minutes.", minutes * 60)
    db.execute(attempts.insert(), attempt)
    return attempt


def _prove(site: Site, known: Account | None, name: str, password: str) -> Account | None:
    # To a directory, an empty password is an anonymous sign-in, which succeeds.
    if not is_name(name) or not 0 < len(password) <= LONGEST_PASSWORD:
        return None
    if password_matches(known, password):
        return known
    if site.settings.ldap.url is None or (known and known.source != "directory"):
        return None
    from appliance.access.directory import directory_account

    return directory_account(site, name, password)


def _still_stands(proven: Account, stored: Account | None) -> bool:
    """Not disabled or given a new password meanwhile, and no namesake of a local account."""
    return stored is None or (
        not stored.disabled
        and (stored.source, stored.password_hash) == (proven.source, proven.password_hash)
    )
