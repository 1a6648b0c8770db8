"""A case file, and what makes a reply to one of its cases right."""

import json
import re
from pathlib import Path

from pydantic import BaseModel, Field

from appliance.errors import ApplianceError
from appliance.settings.section import validated
from appliance.spanish.text import fold
from appliance.turn.reply import Outcome, Reply


class Case(BaseModel, frozen=True):
    id: str
    kind: str = "detail"
    turns: tuple[str, ...] = Field(min_length=1)
    """The last one is judged."""
    outcomes: tuple[Outcome, ...] = Field(min_length=1)
    source: str | None = None
    contains: tuple[tuple[str, ...], ...] = ()
    max_chars: int = 900
    domain: str | None = None
    """Teaches the router. Without it, the domain is the one that claims `source`."""
    evidence: tuple[str, ...] = ()
    """Pieces of the sentences that answer. Without them, `contains` stands in."""

    @property
    def answerable(self) -> bool:
        return "answer" in self.outcomes

    @property
    def keys(self) -> tuple[tuple[str, ...], ...]:
        return self.contains or ((self.evidence,) if self.evidence else ())

    def keys_in(self, text: str) -> int:
        folded = fold(text)
        return sum(any(_holds(folded, key) for key in keys) for keys in self.keys)

    def is_evidence(self, sentence: str) -> bool:
        if not self.evidence:
            return self.keys_in(sentence) > 0
        folded = fold(sentence)
        return any(_holds(folded, piece) for piece in self.evidence)

    def is_right(self, reply: Reply) -> bool:
        if reply.outcome != "answer" or not self.answerable:
            return reply.outcome in self.outcomes
        return (
            self.keys_in(reply.response) == len(self.keys)
            and self.source in (None, *(citation.source for citation in reply.sources))
            and len(reply.response) <= self.max_chars
        )


def _holds(folded: str, key: str) -> bool:
    key = fold(key)
    return key in folded and bool(
        re.search(r"(?<!\w)" * key[:1].isalnum() + re.escape(key), folded)
    )


def read_cases(path: Path) -> list[Case]:
    cases = []
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise ApplianceError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            cases.append(validated(Case, json.loads(line), f"{path}, line {number}"))
        except json.JSONDecodeError as error:
            raise ApplianceError(
                f"{path}, line {number}: {error.msg}. Write one JSON object a line."
            ) from None
    if not cases:
        raise ApplianceError(f"{path} holds no cases. Write one JSON object a line.")
    return cases
