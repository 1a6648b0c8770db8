"""What the last run of `appliance index` found."""

from datetime import date, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from appliance.knowledge.storage import load, store

Status = Literal["in_force", "future", "expired", "replaced", "withdrawn"]
_FILE = "index-report.json"


class DocumentStatus(BaseModel, frozen=True):
    """One version of one document, on the day of the run."""

    path: str
    title: str
    version: str | None
    dated: date | None
    first_day: date | None
    last_day: date | None
    status: Status
    replaced_by: str | None
    """The path of the version that follows it, or will."""
    held: Literal["until_successor", "last_good"] | None
    """Why it is served from a kept copy, when the corpus holds something else under its path."""
    sentences: int
    pages: int | None


class Skipped(BaseModel, frozen=True):
    path: str
    cause: str
    last_good: bool
    """An earlier version of it stays in the snapshot."""


class Remark(BaseModel, frozen=True):
    path: str
    """Under the corpus folder, or a file in `config/`."""
    text: str


class QuestionChange(BaseModel, frozen=True):
    id: str
    question: str
    old: str | None
    """None when there was no earlier snapshot to ask."""
    new: str
    was_right: bool | None
    is_right: bool


class Failure(BaseModel, frozen=True):
    at: datetime
    cause: str


class Report(BaseModel, frozen=True):
    finished_at: datetime
    """When the snapshot was last known to match the corpus. A run with no change counts."""
    outcome: Literal["published", "unchanged", "rolled_back"]
    snapshot: str
    seconds: float
    documents: tuple[DocumentStatus, ...] = ()
    processes: int = 0
    added: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    parsed: int = 0
    """Files that had to be read."""
    embedded: int = 0
    """Texts that had to be embedded."""
    skipped: tuple[Skipped, ...] = ()
    warnings: tuple[Remark, ...] = ()
    questions: tuple[QuestionChange, ...] = ()
    failure: Failure | None = None
    """A later run that published nothing."""


def last_report(data: Path) -> Report | None:
    return load(data / _FILE, Report, "Run `appliance index`.")


def save_report(data: Path, report: Report) -> None:
    store(data / _FILE, report)
