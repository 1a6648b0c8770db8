"""The documents that no snapshot may quote. They are listed apart, so a rollback keeps them."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from appliance.knowledge.storage import load

WITHDRAWN = "withdrawn.json"


class Withdrawal(BaseModel, frozen=True):
    path: str
    at: datetime
    originals: frozenset[str]
    """What the file held, by which it is recognised under another name."""
    copies: frozenset[str] = frozenset()
    """The other paths at which it has been seen."""

    @property
    def paths(self) -> frozenset[str]:
        return self.copies | {self.path}


class Withdrawals(BaseModel, frozen=True):
    entries: tuple[Withdrawal, ...] = ()

    @property
    def paths(self) -> frozenset[str]:
        return frozenset(path for entry in self.entries for path in entry.paths)


def read_withdrawals(data: Path) -> Withdrawals:
    remedy = "Restore it from a backup, or delete it and withdraw those documents again."
    return load(data / WITHDRAWN, Withdrawals, remedy) or Withdrawals()
