"""What a snapshot holds: sources, their passages, and the domains that claim them."""

from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath

from appliance.knowledge.documents import Sentence
from appliance.knowledge.schema import POSITION_BITS
from appliance.spanish.text import uncapitalised

IMPLICIT_DOMAIN = "general"
"""Holds the documents that no other domain claims."""
NEVER = date.min
"""The last day of a version that is in force on no day."""


@dataclass(frozen=True, slots=True)
class Source:
    """One version of one document."""

    id: int
    path: str
    """Under the corpus folder."""
    title: str
    version: str | None
    dated: date | None
    first_day: date | None
    last_day: date | None
    notice: str | None
    """A warning, in Spanish, that goes with every quotation."""
    sentences: int
    original: str = ""
    """The name of its kept copy, which `Snapshot.original` finds."""

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).stem

    def in_force(self, today: date) -> bool:
        return (self.first_day or today) <= today <= (self.last_day or today)


@dataclass(frozen=True, slots=True)
class Passage:
    source: Source
    position: int
    sentence: Sentence
    caption: str
    """Title, heading and lead-in: what a reader has in view besides the sentence."""
    stems: tuple[str, ...]
    caption_stems: frozenset[str]
    nearby_stems: frozenset[str]

    @property
    def id(self) -> int:
        return passage_id(self.source.id, self.position)

    @property
    def headed(self) -> str:
        """As the reranker reads it. The bar marks off the sentence that has to answer."""
        return f"{self.caption} | {uncapitalised(self.sentence.text)}"


@dataclass(frozen=True, slots=True)
class Domain:
    id: str
    name: str
    description: str
    examples: tuple[str, ...]
    documents: frozenset[int]


def passage_id(source: int, position: int) -> int:
    return source << POSITION_BITS | position
