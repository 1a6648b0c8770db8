"""Which columns of the process table a question asks for, and which rows it selects."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass

from appliance.knowledge.facts import ID_COLUMN, TIME_COLUMN
from appliance.knowledge.processes import ProcessTable
from appliance.knowledge.query import Term
from appliance.spanish.text import stem, words
from appliance.spanish.values import hours
from appliance.spanish.vocabulary import Vocabulary

SEVERITY_COLUMN = "nivel_criticidad"
_BOUNDS = {
    "at_most": operator.le,
    "at_least": operator.ge,
    "above": operator.gt,
    "below": operator.lt,
}
_RANGE = re.compile(r"\b(?:entre|de) (?P<first>\w+(?: \w+){0,2}?) (?:y|a) \w+ (?P<unit>\w+)")


@dataclass(frozen=True, slots=True)
class Columns:
    keys: tuple[str, ...]
    loose: bool
    stems: frozenset[str]
    """Of the words that ask."""


@dataclass(frozen=True, slots=True)
class Selection:
    column: str
    values: tuple[str, ...]
    stems: frozenset[str]
    """Of the words that select."""


def columns_asked(
    said: list[str], terms: Sequence[Term], table: ProcessTable, vocabulary: Vocabulary
) -> Columns:
    firm: dict[str, set[str]] = {}
    loose: dict[str, set[str]] = {}
    for key, label in {**table.labels, ID_COLUMN: ""}.items():
        if key in vocabulary.cues:
            plain = vocabulary.cues[key].words_in(said)
            found = set(map(stem, plain | vocabulary.loose_cues[key].words_in(said)))
            sure = bool(plain)
        else:
            header = frozenset(vocabulary.stems(label))
            found = {term.stem for term in terms if term.match(header)}
            sure = len(found) >= len(header)
            found = found if 2 * len(found) >= len(header) else set()
        allowance = key == TIME_COLUMN and vocabulary.phrases["allowance"].found_in(said)
        if found and (sure or not allowance):
            (firm if sure else loose)[key] = found
    asked = firm | loose if not firm or "y" in said[1:] else firm
    return Columns(tuple(asked), not firm, frozenset().union(*asked.values()))


def rows_selected(
    said: list[str],
    terms: Sequence[Term],
    columns: Columns,
    table: ProcessTable,
    vocabulary: Vocabulary,
) -> Selection | None:
    values = {
        key: {p.facts[key] for p in table.processes if key in p.facts} for key in table.labels
    }
    if (limit := hours(" ".join(said))) and TIME_COLUMN in values:
        return _by_time(limit, said, terms, values[TIME_COLUMN], vocabulary)
    labels = set(words(" ".join(table.labels.values())))
    terms = [t for t in terms if t.word not in labels and not t.word.startswith("proces")]

    def held(value: str) -> dict[str, float]:
        stems = frozenset(vocabulary.stems(value))
        return {term.stem: match for term in terms if (match := term.match(stems))}

    key, matched = max(
        ((key, held(value)) for key in values for value in sorted(values[key])),
        key=lambda pair: sum(pair[1].values()) * (1 + 0.5 * (pair[0] in columns.keys)),
        default=("", dict[str, float]()),
    )
    chosen = {value for value in values.get(key, ()) if matched and held(value) == matched}
    if not chosen and SEVERITY_COLUMN in columns.keys and "criticidad" not in said:
        key = SEVERITY_COLUMN
        tiers = ({v for v in values[key] if level in words(v)} for level in vocabulary.severity)
        chosen = next(filter(None, tiers), set())
    if not chosen:
        return None
    if vocabulary.phrases["negation"].found_in(said):
        chosen = values[key] - chosen
    return Selection(key, tuple(sorted(chosen)), frozenset(matched))


def _by_time(
    limit: float, said: list[str], terms: Sequence[Term], values: set[str], vocabulary: Vocabulary
) -> Selection:
    text, phrases = " ".join(said), vocabulary.phrases
    bound = next((kind for kind in _BOUNDS if phrases[kind].found_in(said)), None)
    compare = _BOUNDS[bound] if bound else operator.eq
    least = 0.0
    if span := _RANGE.search(text):
        least = hours(span["first"]) or hours(f"{span['first']} {span['unit']}") or 0.0
        compare = operator.le if least else compare
    negated = phrases["negation"].found_in(said)
    times = {value: time for value in values if (time := hours(value))}
    kept = [v for v, time in times.items() if (least <= time and compare(time, limit)) != negated]
    stems = {t.stem for t in terms if hours(f"{t.word} dias") or hours(f"2 {t.word}")}
    stems.update(map(stem, phrases[bound].words_in(said) if bound else ()))
    return Selection(TIME_COLUMN, tuple(sorted(kept)), frozenset(stems))
