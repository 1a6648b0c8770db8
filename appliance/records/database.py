"""Opens the records database, and brings its schema up to date."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import URL, Connection, MetaData, create_engine, event, inspect, text
from sqlalchemy.exc import DatabaseError, IntegrityError

from appliance.errors import ApplianceError, UnavailableError
from appliance.records.copies import BEFORE_UPGRADE, copy_database
from appliance.records.keys import FOLDER, load_keys

FILE = "records.sqlite"
MIGRATIONS = Path(__file__).with_name("migrations")
_WAIT_SECONDS = 15
metadata = MetaData()


def now() -> str:
    """Times are stored as ISO 8601 in UTC, which sorts as text."""
    return ago()


def ago(**span: float) -> str:
    return (datetime.now(UTC) - timedelta(**span)).isoformat(timespec="milliseconds")


def wal_is_safe(version: tuple[int, ...] = sqlite3.sqlite_version_info) -> bool:
    """Other releases can corrupt a WAL database that several connections write."""
    return (
        version >= (3, 51, 3) or (3, 50, 7) <= version < (3, 51) or (3, 44, 6) <= version < (3, 45)
    )


class Records:
    def __init__(self, data: Path) -> None:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path = data / FILE
        new = not self.path.exists()
        keys = load_keys(data, create=new)
        if new:
            self.path.touch(mode=0o600)
        self.engine = create_engine(
            URL.create("sqlite", database=str(self.path)),
            connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None},
            max_overflow=40,
            hide_parameters=True,
            execution_options={"keys": keys},
        )
        event.listen(self.engine, "connect", _configure)
        self._writer = threading.Lock()
        self._migrate()
        self._check_keys(keys.fingerprint)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except IntegrityError:
            raise
        except DatabaseError as error:
            raise UnavailableError(
                f"The records cannot be used: {error.orig}. Check the disk, then try again."
            ) from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction. It takes the write lock at once, so what it reads stays true."""
        # SQLite's own wait sleeps and retries, so a process's threads queue here instead.
        if not self._writer.acquire(timeout=_WAIT_SECONDS):
            raise UnavailableError("The records are busy. Try again.")
        try:
            with self.reading() as connection:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
                connection.commit()
        finally:
            self._writer.release()

    def close(self) -> None:
        self.engine.dispose()

    def _check_keys(self, fingerprint: str) -> None:
        query = text("SELECT value FROM key_fingerprint")
        with self.reading() as connection:
            stored = connection.scalar(query)
        if stored is None:
            with self.writing() as connection:
                if connection.scalar(query) is None:
                    insert = text("INSERT INTO key_fingerprint VALUES (:value)")
                    connection.execute(insert, {"value": fingerprint})
        elif stored != fingerprint:
            raise ApplianceError(
                f"{self.path.with_name(FOLDER)} holds the keys of other records. "
                "Restore the keys that were backed up with these."
            )

    def _migrate(self) -> None:
        known = known_revisions()
        with self.reading() as connection:
            if _revision(connection) == known[-1]:
                return
        from alembic import command
        from alembic.config import Config

        with self.writing() as connection:
            # Asked again under the lock: another process may have migrated it meanwhile.
            revision = _revision(connection)
            if revision not in (None, *known):
                raise ApplianceError(f"{self.path} is from a newer release. Install that release.")
            if revision not in (None, known[-1]):
                copy = self.path.with_name(BEFORE_UPGRADE) / f"records-{revision}.sqlite"
                copy_database(self.path, copy)
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")


def known_revisions() -> list[str]:
    """A migration's file is named for its revision, so Alembic is imported only when needed."""
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.execute(f"PRAGMA journal_mode = {'WAL' if wal_is_safe() else 'TRUNCATE'}")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")  # What a purge removes leaves the file too.
