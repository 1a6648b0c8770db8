"""One version of one document, and how two of them compare."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, Literal

from appliance.indexing.readings import Reading
from appliance.knowledge.documents import Edition
from appliance.spanish.text import fold, words

# What people add to a name to tell versions apart. Not years or bare numbers: "Circular 9" and
# "Circular 10" are two documents.
_VERSION_MARK = re.compile(
    r"\b(?:v|ver|version|rev|revision)\.? ?\d+(?:\.\d+)*\b|\(\d\)$|\b(?:copia|final)$"
)


@dataclass(frozen=True)
class Version:
    path: str
    original: str
    title: str
    edition: Edition
    reading: Reading
    held: Literal["until_successor", "last_good"] | None = None
    inherited: tuple[str, ...] = ()
    """What its file's earlier versions replaced, which its own header seldom repeats."""

    @property
    def start(self) -> date | None:
        return self.edition.effective or self.edition.issued

    @cached_property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @cached_property
    def code_key(self) -> str:
        return code_key(self.edition.code or "")

    @cached_property
    def title_key(self) -> str:
        return name_key(self.title)

    @cached_property
    def file_key(self) -> str:
        return name_key(PurePosixPath(self.path).stem)

    @cached_property
    def number(self) -> tuple[Any, ...] | None:
        """Its version in a form that sorts: 2.10 after 2.9, 2.0 equal to 2, and B after A."""
        label = fold(self.edition.version or "")
        if found := re.fullmatch(r"v?(\d+(?:[.-]\d+)*?)(?:\.0+)* ?([a-z]?)|([a-z])", label):
            numbers = tuple(int(part) for part in re.findall(r"\d+", found[1] or ""))
            return numbers, found[2] or found[3] or ""
        return None


def code_key(code: str) -> str:
    return "".join(words(code))


def name_key(name: str) -> str:
    return " ".join(words(_VERSION_MARK.sub(" ", fold(name.replace("_", " ")))))


def later_of(a: Version, b: Version) -> Version | None:
    """None when neither their numbers nor their dates tell, or when the two disagree."""
    by_date = (
        _order(a.edition.effective, b.edition.effective)
        or _order(a.edition.issued, b.edition.issued)
        or _order(a.start, b.start)
    )
    total = by_date + _order(a.number, b.number)
    return a if total > 0 else b if total < 0 else None


def resemblance_needed(a: Version, b: Version) -> float | None:
    """How much wording they must share to be one document. None if they cannot be one.

    The more their labels agree, the less their text has to. Different laws shared up to 0.2, and
    two editions of one law 0.97.
    """
    if a.code_key and b.code_key and a.code_key != b.code_key:
        return None
    titled, together = a.title_key == b.title_key, a.folder == b.folder
    renumbered = bool(_order(a.number, b.number))
    if a.code_key and b.code_key:
        return 0.0 if titled and renumbered else 0.3 if titled or renumbered else 0.6
    if titled:
        return 0.7 if not together else 0.25 if renumbered else 0.5
    return 0.7 if together and a.file_key == b.file_key else None


def _order(a: Any, b: Any) -> int:
    return 0 if a is None or b is None else int(a > b) - int(a < b)
