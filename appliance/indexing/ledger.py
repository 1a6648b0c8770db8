"""What the corpus held at the last run. It outlives snapshots, so a rebuild loses no version."""

from pathlib import Path

from pydantic import BaseModel, Field

from appliance.knowledge.documents import Edition
from appliance.knowledge.storage import load, store

Stamp = tuple[int, int, int]
"""A file's size, and its modification and change times. While they hold, it is not hashed."""
_FILE = "ledger.json"


class Held(BaseModel, frozen=True):
    """A version that is served, with its sidecar file already applied."""

    original: str
    title: str
    edition: Edition
    inherited: tuple[str, ...] = ()


class Entry(BaseModel, frozen=True):
    stamp: Stamp | None = None
    original: str | None = None
    """What the file holds, readable or not."""
    versions: tuple[Held, ...] = ()
    """Oldest first."""

    @property
    def originals(self) -> set[str]:
        return {held.original for held in self.versions} | set(filter(None, [self.original]))


class Ledger(BaseModel, frozen=True):
    entries: dict[str, Entry] = Field(default_factory=dict)


def read_ledger(data: Path) -> Ledger:
    remedy = "Restore it from a backup, or delete it and lose the versions that are only kept."
    return load(data / _FILE, Ledger, remedy) or Ledger()


def write_ledger(data: Path, ledger: Ledger) -> None:
    store(data / _FILE, ledger)
