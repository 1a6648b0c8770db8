"""Decides, by code alone, whether what a model wrote says just what the sentences it cites say.

Having the same words is not enough: "débito, 20 días; crédito, 30 días" keeps them all with its
figures swapped. So the terms must also come in the same order, but for one clause that may move.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from appliance.answering.writing.terms import COMMA, LANGUAGE, STOP, Term, terms
from appliance.knowledge.passages import Passage

_MARKER = re.compile(
    r"^(?:\d+(?:\.\d+)*[.)]|[IVXLC]+[.)]|[a-z]\))-? |^\d+(?:\.\d+)+ (?=[A-ZÁÉÍÓÚ][a-záéíóúñ ])"
)
# When several kinds of term differ, the first of these names the fault.
_GRAVEST = ("negations", "figures", "units", "dates", "names", "requirements")


@dataclass(frozen=True, slots=True)
class Written:
    text: str
    cites: tuple[int, ...]
    """Sentence ids, which count the passages from 1."""


@dataclass(frozen=True, slots=True)
class Fault:
    check: str
    detail: str


def unnumbered(passage: Passage) -> str:
    """Its text without the "3.1.1." or "a)" that it opens with."""
    return _MARKER.sub("", passage.sentence.text)


def check(written: Sequence[Written], passages: Sequence[Passage]) -> Fault | None:
    """The first fault, or None if the text may be shown."""
    cited = [number for sentence in written for number in sentence.cites]
    expected = [*range(1, len(passages) + 1)]
    if not all(sentence.cites for sentence in written) or not set(cited) <= set(expected):
        return Fault("citations", "a sentence cites nothing that it was given")
    if missing := [number for number in expected if number not in cited]:
        return Fault("dropped", f"sentence {missing[0]} is left out")
    if cited != expected:
        return Fault("citations", "the sentences are repeated or out of order")
    faults = (_sentence_fault(s.text, [passages[n - 1] for n in s.cites]) for s in written)
    return next(filter(None, faults), None)


def _sentence_fault(text: str, cited: Sequence[Passage]) -> Fault | None:
    if not all(_next_in_list(one, other, cited[0]) for one, other in pairwise(cited)):
        return Fault("citations", "only a list may be joined into one sentence")
    said, sources = terms(text), [terms(unnumbered(passage)) for passage in cited]
    if fault := _difference(said, [term for source in sources for term in source]):
        return fault
    same = _settled(said) == _settled(sources[0]) if len(cited) == 1 else _joins(said, sources)
    return None if same else Fault("order", "the terms are arranged or punctuated otherwise")


def _next_in_list(one: Passage, other: Passage, lead_in: Passage) -> bool:
    return (
        other.source.id == one.source.id
        and other.position == one.position + 1
        and other.sentence.lead_in == lead_in.position
        and other.sentence.block != one.sentence.block
    )


def _difference(said: Sequence[Term], source: Sequence[Term]) -> Fault | None:
    ours, theirs = (Counter(t for t in each if t.kind != "pauses") for each in (said, source))
    added, lost = ours - theirs, theirs - ours
    if not added and not lost:
        return None
    kinds = {term.kind for term in added + lost}
    other = "new_words" if added else "dropped"
    return Fault(
        next((kind for kind in _GRAVEST if kind in kinds), other),
        " ".join([*(f"+{term.key}" for term in added), *(f"-{term.key}" for term in lost)]),
    )


def _settled(said: list[Term]) -> list[Term]:
    """With an opening clause of condition or purpose put last, where that changes nothing."""
    if [t for t in said if t.kind == "pauses"] != [COMMA] or said[0].key not in LANGUAGE["movable"]:
        return said
    clause, rest = said[: said.index(COMMA)], said[said.index(COMMA) + 1 :]
    return said if any(term.key in LANGUAGE["scoping"] for term in rest) else rest + clause


def _joins(said: list[Term], sources: Sequence[list[Term]]) -> bool:
    """A lead-in and its items, with a pause between items that no comma of theirs can blur."""
    lead_in, *items = sources
    pauses = [STOP] if any(COMMA in item for item in items) else [STOP, COMMA]
    for pause in pauses:
        listed = [term for item in items for term in (pause, *item)][1:]
        if said in ([*lead_in, *listed], [*lead_in, Term(":"), *listed]):
            return True
    return False
