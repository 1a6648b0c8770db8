"""Checks of the records, their backups, and who can read the site's files."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from appliance.operations.archives import files_under
from appliance.operations.doctor.findings import Finding, aged, failure, ok, warning
from appliance.operations.last_backup import last_backup
from appliance.records import outbox
from appliance.records.copies import check_pages, open_existing
from appliance.records.database import FILE, Records, known_revisions
from appliance.records.verification import verify
from appliance.settings.site import Site


def records(site: Site) -> Iterator[Finding]:
    path = site.data / FILE
    if not path.exists():
        yield ok("None yet.")
        return
    try:
        with closing(open_existing(path)) as connection:
            check_pages(connection)
            (revision,) = connection.execute(
                "SELECT max(version_num) FROM alembic_version"
            ).fetchone()
    except sqlite3.Error as error:
        yield failure(f"{path} cannot be read: {error}. Check its owner, or restore a backup.")
        return
    if revision is None or revision in known_revisions()[:-1]:
        yield warning("They are of an earlier release. Start the server to copy and migrate them.")
        return
    with closing(Records(site.data)) as opened:
        yield ok(f"The database is sound, and its {verify(opened).sequence} audit entries verify.")
    if outbox.is_paused(site.data):
        yield warning(
            "The outbox is paused, so no case is delivered. Run `appliance outbox resume`."
        )


def backup(site: Site) -> Iterator[Finding]:
    remedy = "Run `appliance backup`, and check appliance-backup.timer."
    if last := last_backup(site.data):
        yield aged(f"{last.path} was taken", last.at, remedy)
    elif (site.data / FILE).exists():
        yield warning(f"The records have never been backed up. {remedy}")
    else:
        yield ok("Nothing to back up yet.")
    for folder in sorted(site.data.glob("before-*/")):
        yield warning(f"No purge reaches the copies in {folder}. Delete it once all is well.")


def permissions(site: Site) -> Iterator[Finding]:
    yield from list(_exposures(site)) or [ok("Data and secrets are private to the site's user.")]


def _exposures(site: Site) -> Iterator[Finding]:
    if site.data.exists():
        status = site.data.stat()
        if status.st_mode & 0o077:
            yield failure(f"Other users can enter {site.data}. Run `chmod 700 {site.data}`.")
        if status.st_uid != os.geteuid():
            yield warning(f"{site.data} is another user's. Run every command as the site's owner.")
        files = files_under(site.data)
        if foreign := next((path for path in files if path.stat().st_uid != status.st_uid), None):
            yield failure(
                f"{foreign} belongs to another user than its folder. "
                f"Run `chown -R {status.st_uid} {site.data}`."
            )
    for path in _secrets(site):
        if not os.access(path, os.R_OK):
            yield failure(f"{path} is missing or unreadable. Give it to the site's user.")
        elif path.stat().st_mode & 0o007:
            yield failure(f"Anyone on this machine can read {path}. Run `chmod 600 {path}`.")
    settings = (*site.root.glob("config"), *site.config.rglob("*"), *site.root.glob("corpus"))
    for path in settings:
        if path.exists() and path.stat().st_mode & 0o002:
            yield failure(f"Anyone on this machine can change {path}. Run `chmod o-w {path}`.")


def _secrets(site: Site) -> list[Path]:
    settings = site.settings
    endpoints = (*settings.procedures.connectors.values(), settings.rollout.previous)
    named = (
        settings.server.tls_key,
        settings.ldap.bind_password_file,
        settings.models.server_key_file,
        *(endpoint.token_file for endpoint in endpoints if endpoint),
    )
    return [site.root / path for path in named if path]
