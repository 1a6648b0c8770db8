"""Consistent copies of the records database, taken while others write to it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from appliance.errors import ApplianceError

BEFORE_UPGRADE = "before-upgrade"
_STEP_PAGES = 4096
_RESTARTS = 3
_WAIT_SECONDS = 60


class _TooBusyError(Exception):
    """Writers keep sending the copy back to its start."""


def copy_database(source: Path, target: Path) -> None:
    """`target` appears whole and checked, or not at all."""
    target.parent.mkdir(mode=0o700, exist_ok=True)
    draft = target.with_suffix(".draft")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    try:
        with closing(open_existing(source)) as live, closing(sqlite3.connect(draft)) as copy:
            _copy(live, copy)
            check_pages(copy)
        draft.replace(target)
    except sqlite3.Error as error:
        raise ApplianceError(
            f"{source} could not be copied to {target.parent}: {error}. "
            "Check the free space there, and run `appliance doctor`."
        ) from None
    finally:
        draft.unlink(missing_ok=True)


def open_existing(path: Path) -> sqlite3.Connection:
    """Neither creates nor migrates it."""
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", uri=True, timeout=_WAIT_SECONDS)


def check_pages(connection: sqlite3.Connection) -> None:
    (finding,) = connection.execute("PRAGMA quick_check(1)").fetchone()
    if finding != "ok":
        raise sqlite3.DatabaseError(" ".join(finding.split()))


def _copy(live: sqlite3.Connection, copy: sqlite3.Connection) -> None:
    """Without WAL a reader holds up writers. Steps let them in, but each write restarts it."""
    left: list[int] = []
    restarts = 0

    def after_step(status: int, remaining: int, total: int) -> None:
        nonlocal restarts
        if status == sqlite3.SQLITE_OK:
            restarts += bool(left and remaining >= left[-1])
            left.append(remaining)
        if restarts > _RESTARTS:
            raise _TooBusyError

    try:
        live.backup(copy, pages=_STEP_PAGES, progress=after_step)
    except _TooBusyError:
        live.backup(copy)
