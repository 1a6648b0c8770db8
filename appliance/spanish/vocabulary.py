"""The editable vocabulary: the packaged files, extended by a site's `config/glossary.toml`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from appliance.settings.section import Section, read_toml, validated
from appliance.spanish.text import fold, stem, words

_PACKAGED = [
    Path(__file__).with_name(name) for name in ("language.toml", "glossary.toml", "procedures.toml")
]


class Phrases:
    """Finds listed phrases in a sequence of folded words."""

    def __init__(self, phrases: Iterable[Sequence[str]]) -> None:
        self._by_first: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        for phrase in sorted({tuple(p) for p in phrases if p}, key=len, reverse=True):
            self._by_first[phrase[0]].append(phrase)

    def length_at(self, text: Sequence[str], start: int = 0) -> int:
        """The length of the longest phrase that starts there, or 0."""
        for phrase in self._by_first.get(text[start], ()) if start < len(text) else ():
            if tuple(text[start : start + len(phrase)]) == phrase:
                return len(phrase)
        return 0

    def spans(self, text: Sequence[str]) -> Iterator[range]:
        for start in range(len(text)):
            if length := self.length_at(text, start):
                yield range(start, start + length)

    def found_in(self, text: Sequence[str]) -> bool:
        return any(self.spans(text))

    def words_in(self, text: Sequence[str]) -> set[str]:
        return {text[index] for span in self.spans(text) for index in span}


def outside(said: Sequence[str], *lists: Phrases) -> list[str]:
    """The words that no phrase of the lists covers."""
    covered = {place for phrases in lists for span in phrases.spans(said) for place in span}
    return [word for place, word in enumerate(said) if place not in covered]


class _Column(Section):
    cues: tuple[str, ...] = ()
    loose: tuple[str, ...] = ()


class _File(Section):
    words: dict[str, str] = {}  # noqa: RUF012 (Pydantic copies defaults)
    phrases: dict[str, list[str]] = {}  # noqa: RUF012
    asks: dict[str, list[str]] = {}  # noqa: RUF012
    columns: dict[str, _Column] = {}  # noqa: RUF012
    abbreviations: dict[str, str] = {}  # noqa: RUF012
    synonyms: dict[str, list[str]] = {}  # noqa: RUF012


class Vocabulary:
    def __init__(self, config: Path | None = None) -> None:
        paths = [*_PACKAGED, *(config.glob("glossary.toml") if config else ())]
        files = [validated(_File, read_toml(path), path) for path in paths]

        def listed(name: str) -> list[str]:
            return [word for file in files for word in words(file.words.get(name, ""))]

        self.stop = frozenset(listed("stop"))
        self.filler = frozenset(listed("filler"))
        self.generic = frozenset(listed("generic"))
        self.generic_stems = frozenset(map(stem, self.generic))
        self.aspects = frozenset(map(stem, listed("aspects")))
        self.severity = listed("severity")
        self.phrases = _merged(file.phrases for file in files)
        self.asks = _merged(file.asks for file in files)
        self.cues = _merged({k: c.cues for k, c in file.columns.items()} for file in files)
        self.loose_cues = _merged({k: c.loose for k, c in file.columns.items()} for file in files)
        self.abbreviations = {fold(k): v for f in files for k, v in f.abbreviations.items()}
        self.synonyms: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self.spellings: dict[str, str] = {}
        """Each listed word as it is properly written, by its folded form."""
        for file in files:
            for said, meant in file.synonyms.items():
                self.synonyms[tuple(map(stem, words(said)))] += meant
            for table in (
                file.synonyms,
                *file.asks.values(),
                *file.phrases.values(),
                *(column.cues + column.loose for column in file.columns.values()),
            ):
                self.spellings |= {fold(w): w for phrase in table for w in phrase.split()}
        self.spellings |= {word: word for word in self.stop}
        self.spellings = {word: word for word in self.filler | self.generic} | self.spellings
        self.colloquial = Phrases(self.synonyms)

    def stems(self, text: str) -> list[str]:
        """The stems of the words that carry a subject."""
        return [stem(word) for word in words(text) if word not in self.stop]


def _merged(tables: Iterable[dict[str, Any]]) -> dict[str, Phrases]:
    lists: dict[str, list[list[str]]] = defaultdict(list)
    for table in tables:
        for name, phrases in table.items():
            lists[name] += map(words, phrases)
    return {name: Phrases(phrases) for name, phrases in lists.items()}
