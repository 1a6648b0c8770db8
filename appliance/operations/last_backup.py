"""When the last backup succeeded, for `doctor` and the metrics."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from appliance.knowledge.storage import load, store

LAST_BACKUP = "last-backup.json"


class LastBackup(BaseModel, frozen=True):
    at: datetime
    path: Path


def note_backup(data: Path, at: datetime, path: Path) -> None:
    store(data / LAST_BACKUP, LastBackup(at=at, path=path.resolve()))


def last_backup(data: Path) -> LastBackup | None:
    return load(data / LAST_BACKUP, LastBackup, "Run `appliance backup`.")
