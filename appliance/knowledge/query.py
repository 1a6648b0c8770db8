"""One thing that a teller asks, as weighted terms and a vector."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from appliance.knowledge.view import View
from appliance.spanish.text import stem, words
from appliance.spanish.vocabulary import Vocabulary, outside

# The end of a story is nearest to its question, and the encoders' time grows with every word.
_CONTEXT_WORDS, _ASK_WORDS = 45, 60
_ECHO = 8


@dataclass(frozen=True, slots=True)
class Term:
    word: str
    stem: str
    synonyms: tuple[frozenset[str], ...]
    """Other ways that the documents say it, each as its stems."""
    weight: float
    """Near 0 for a word that every passage has; 1 for one that none has."""
    frequency: int
    asked: bool
    """It is in the question itself, and not only in the story or an earlier turn."""

    @property
    def known(self) -> bool:
        return bool(self.frequency or self.synonyms)

    def match(self, stems: frozenset[str]) -> float:
        if self.stem in stems:
            return 1.0
        return 0.8 if any(map(stems.issuperset, self.synonyms)) else 0.0


@dataclass(frozen=True, slots=True)
class Query:
    ask: str
    context: str
    """The customer's story, or the question that this one follows."""
    text: str
    """Both, as the encoders read them."""
    terms: tuple[Term, ...]
    wants: frozenset[str]
    """The kinds of value asked for."""
    vector: NDArray[np.float32]
    follows: bool = False
    anchor: int | None = None
    """The passage that answered the question which this one follows."""
    part: bool = False
    """It is one of several things that the message asks."""
    borrowed: frozenset[str] = frozenset()
    """Words of the context that come from the other things asked."""

    @property
    def asked(self) -> list[Term]:
        return [term for term in self.terms if term.asked]

    @property
    def told(self) -> list[Term]:
        return [term for term in self.terms if not term.asked]


def query_text(context: str, ask: str) -> str:
    """Text pasted twice is read once: the reranker takes an echo for a match with any passage."""
    said = context.split()[-_CONTEXT_WORDS:] + ask.split()[-_ASK_WORDS:]
    runs = [tuple(said[start : start + _ECHO]) for start in range(len(said) - _ECHO + 1)]
    echoed = {
        start + offset
        for start, run in enumerate(runs)
        if run in runs[start + _ECHO :]
        for offset in range(_ECHO)
    }
    return " ".join(word for place, word in enumerate(said) if place not in echoed)


def wanted(ask: str, vocabulary: Vocabulary) -> frozenset[str]:
    said = outside(words(ask), vocabulary.phrases["idiom"])
    return frozenset(kind for kind, cues in vocabulary.asks.items() if cues.found_in(said))


def weigh(context: str, ask: str, vocabulary: Vocabulary, view: View) -> tuple[Term, ...]:
    found = {
        **_subjects(words(context)[-_CONTEXT_WORDS:], False, vocabulary),
        **_subjects(words(ask)[-_ASK_WORDS:], True, vocabulary),
    }
    every = {s for _, synonyms, _ in found.values() for synonym in synonyms for s in synonym}
    frequency = view.frequencies(every | found.keys())
    size = view.snapshot.size
    terms = []
    for key, (word, synonyms, asked) in found.items():
        used = tuple(s for s in dict.fromkeys(synonyms) if s and s <= frequency.keys())
        own = frequency.get(key, 0)
        uses = max([own, *(min(frequency[s] for s in synonym) for synonym in used)])
        weight = math.log((size + 2) / (uses + 1)) / math.log(size + 2)
        terms.append(Term(word, key, used, weight, own, asked))
    return tuple(terms)


def _subjects(
    said: list[str], asked: bool, vocabulary: Vocabulary
) -> dict[str, tuple[str, list[frozenset[str]], bool]]:
    stems = [stem(word) for word in said]
    synonyms: dict[int, list[frozenset[str]]] = {}
    for span in vocabulary.colloquial.spans(stems):
        meanings = vocabulary.synonyms[tuple(stems[span.start : span.stop])]
        for index in span:
            synonyms.setdefault(index, []).extend(frozenset(vocabulary.stems(m)) for m in meanings)
    return {
        stems[index]: (word, synonyms.get(index, []), asked)
        for index, word in enumerate(said)
        if word not in vocabulary.stop and word not in vocabulary.filler
    }
