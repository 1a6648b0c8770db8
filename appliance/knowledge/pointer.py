"""The one file that says which snapshot is served. Replacing it is the switch."""

from pathlib import Path

from pydantic import BaseModel, Field

from appliance.knowledge.schema import SNAPSHOTS
from appliance.knowledge.storage import load, store

POINTER = "current"


class Published(BaseModel, frozen=True):
    name: str
    """Of a folder in `data/snapshots`."""
    moved: dict[str, str | None] = Field(default_factory=dict)
    """After a rollback, the paths since renamed, or deleted (None)."""

    def folder(self, data: Path) -> Path:
        return data / SNAPSHOTS / self.name


class Pointer(BaseModel, frozen=True):
    current: Published
    previous: Published | None = None


def read_pointer(data: Path) -> Pointer | None:
    return load(data / SNAPSHOTS / POINTER, Pointer, "Run `appliance index`.")


def write_pointer(data: Path, pointer: Pointer) -> None:
    store(data / SNAPSHOTS / POINTER, pointer)
