"""Recognises questions that the process table or a whole procedure answers.

The words left over, once the process and the column are accounted for, tell "¿cuánto tarda una
aclaración?" from the same question about a particular case, which only the policy can answer.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from appliance.knowledge.asks import Lookup
from appliance.knowledge.facts import TIME_COLUMN, FactQuery
from appliance.knowledge.passages import IMPLICIT_DOMAIN, Passage
from appliance.knowledge.query import Query, Term
from appliance.knowledge.search import Hit
from appliance.knowledge.steps import find_steps
from appliance.knowledge.view import View
from appliance.routing.names import Names
from appliance.settings.calibration import Features, Weights, log_share, probability
from appliance.spanish.text import stem, words
from appliance.spanish.values import hours
from appliance.spanish.vocabulary import Vocabulary

_SEVERITY_COLUMN = "nivel_criticidad"


@dataclass(frozen=True, slots=True)
class _Reading:
    facts: FactQuery | None
    steps: Sequence[Passage]
    loose: bool
    explained: frozenset[str]
    """The stems that this reading accounts for."""
    features: Features


@dataclass(frozen=True, slots=True)
class Lookups:
    view: View
    vocabulary: Vocabulary
    names: Names
    weights: Weights
    domains: Mapping[str, float]
    """The probability of each."""
    hint: Features
    """What the language model made of the kind of question, if it was asked."""

    def read(self, query: Query, hits: Sequence[Hit]) -> Lookup | None:
        said = words(query.ask)
        readings = (
            self._across(query, said),
            self._of_process(query, said),
            self._procedure(query, said, hits),
        )
        lookups = [self._weighed(query, said, reading) for reading in readings if reading]
        return max(lookups, key=lambda lookup: lookup.probability, default=None)

    def _weighed(self, query: Query, said: list[str], reading: _Reading) -> Lookup:
        average = self.vocabulary.phrases["average"].words_in(said)
        idle = self.vocabulary.generic | average
        left = [t for t in query.terms if t.word not in idle and not t.match(reading.explained)]
        asked = [term for term in left if term.asked]
        features = {
            **reading.features,
            "loose": reading.loose,
            "average": bool(average and reading.facts and TIME_COLUMN in reading.facts.columns),
            "says_process": not {"proceso", "procesos", "tramite", "tabla"}.isdisjoint(said),
            "nothing_left": not asked,
            "nothing_at_all_left": not left,
            "left": min(3.0, sum(term.weight for term in asked)),
            "left_in_story": min(3.0, sum(t.weight for t in left if not t.asked and t.known)),
            "follows": query.follows,
            "model": self.hint.get("steps" if reading.steps else "facts", 0.0),
        }
        chance = probability(self.weights, features)
        return Lookup(reading.facts, tuple(reading.steps), features, chance, reading.loose)

    def _columns(self, query: Query, said: list[str]) -> tuple[list[str], bool, set[str]]:
        """The columns asked for, whether only loosely, and the stems that ask."""
        firm: dict[str, set[str]] = {}
        loose: dict[str, set[str]] = {}
        for key, label in self.view.snapshot.table.labels.items():
            if key in self.vocabulary.cues:
                plain = self.vocabulary.cues[key].words_in(said)
                cues = plain | self.vocabulary.loose_cues[key].words_in(said)
                found, sure = set(map(stem, cues)), bool(plain)
            else:
                header = frozenset(self.vocabulary.stems(label))
                found = {term.stem for term in query.asked if term.match(header)}
                sure = len(found) >= len(header)
                found = found if 2 * len(found) >= len(header) else set()
            if found:
                (firm if sure else loose)[key] = found
        asked = firm | loose if not firm or "y" in said[1:] else firm
        return list(asked), not firm, set().union(*asked.values())

    def _of_process(self, query: Query, said: list[str]) -> _Reading | None:
        columns, loose, cues = self._columns(query, said)
        rows = {process.id: process for process in self.view.snapshot.table.processes}
        if not columns or not rows:
            return None
        named = [key for key in self.names.named(query.asked) if key in rows]
        shares = self.names.shares(query.asked if named else query.terms)
        chosen = [max(named or rows, key=lambda key: shares[key] + self.domains[key])]
        if not {"y", "o", "vs", "contra"}.isdisjoint(said[1:]):
            for key in named:
                taken = frozenset().union(*(self.names.stems[other] for other in chosen))
                own = self.names.stems[key] - taken
                chosen += [key] if any(term.stem in own for term in query.asked) else []
        explained = set(cues)
        for key in chosen:
            explained |= self.names.stems[key]
            # "¿Es alta la criticidad?" and "¿se atiende por teléfono?" name a value of the column.
            values = (
                rows[key].facts.get(column, "") for column in columns if column != TIME_COLUMN
            )
            explained.update(self.vocabulary.stems(" ".join((key, *values))))
        features = {
            "named": shares[chosen[0]],
            "unnamed": not shares[chosen[0]] and not query.follows,
            "domain": log_share(sum(self.domains[key] for key in chosen)),
            "time": TIME_COLUMN in columns,
            "criticality": _SEVERITY_COLUMN in columns,
        }
        facts = FactQuery(tuple(columns), tuple(chosen))
        return _Reading(facts, (), loose, frozenset(explained), features)

    def _across(self, query: Query, said: list[str]) -> _Reading | None:
        phrases, table = self.vocabulary.phrases, self.view.snapshot.table
        if not table.labels or not phrases["across"].found_in(said):
            return None
        columns, loose, cues = self._columns(query, said)
        extreme: Literal["slowest", "fastest"] | None = None
        for kind in ("slowest", "fastest"):
            if (found := phrases[kind].words_in(said)) and not hours(query.ask):
                extreme, columns, loose = kind, [TIME_COLUMN], False
                cues.update(map(stem, found))
        where, matched = (None, set[str]()) if extreme else self._filter(query, said, columns)
        every = not {"procesos", "tramites", "cada"}.isdisjoint(said)
        if not (where or extreme or every):
            return None
        shown = dict.fromkeys([*(where[:1] if where else ()), *columns]) or [*table.labels][:1]
        facts = FactQuery(tuple(shown), (), where, extreme)
        features = {"across": 1.0, "across_every": every, "across_bare": not (columns or where)}
        return _Reading(facts, (), loose and not where, frozenset(cues | matched), features)

    def _filter(
        self, query: Query, said: list[str], columns: list[str]
    ) -> tuple[tuple[str, tuple[str, ...]] | None, set[str]]:
        """The column and values that the question selects rows by, and the stems that say so."""
        table, vocabulary = self.view.snapshot.table, self.vocabulary
        values = {
            key: {p.facts[key] for p in table.processes if key in p.facts} for key in table.labels
        }
        limit = hours(query.ask)
        for kind, sign in (("above", 1), ("below", -1)):
            if limit and TIME_COLUMN in values and vocabulary.phrases[kind].found_in(said):
                kept = (v for v in values[TIME_COLUMN] if sign * ((hours(v) or limit) - limit) > 0)
                return (TIME_COLUMN, (*kept,)), {t.stem for t in query.asked if _is_time(t)}
        labels = set(words(" ".join(table.labels.values())))
        terms = [t for t in query.asked if t.word not in labels and not t.word.startswith("proces")]

        def held(value: str) -> set[str]:
            stems = frozenset(vocabulary.stems(value))
            return {term.stem for term in terms if term.match(stems)}

        key, matched = max(
            ((key, held(value)) for key in values for value in sorted(values[key])),
            key=lambda pair: (len(pair[1]), pair[0] in columns),
            default=("", set[str]()),
        )
        chosen = {value for value in values.get(key, ()) if matched and held(value) >= matched}
        if not chosen and _SEVERITY_COLUMN in columns and "criticidad" not in said:
            key, levels = _SEVERITY_COLUMN, values[_SEVERITY_COLUMN]
            tiers = ({v for v in levels if level in words(v)} for level in vocabulary.severity)
            chosen = next(filter(None, tiers), set())
        if not chosen:
            return None, set()
        negated = vocabulary.phrases["negation"].found_in(said)
        return (key, tuple(sorted(values[key] - chosen if negated else chosen))), matched

    def _procedure(self, query: Query, said: list[str], hits: Sequence[Hit]) -> _Reading | None:
        firm, loose = (self.vocabulary.phrases[kind].words_in(said) for kind in ("steps", "how"))
        if not firm and not loose:
            return None
        key = max(self.domains, key=self.domains.__getitem__)
        documents = self.view.snapshot.domains[key].documents
        found = [hit.passage.source.id for hit in hits if hit.passage.source.id in documents]
        sources = dict.fromkeys(found[:8] if len(documents) > 5 else sorted(documents))
        if not (steps := find_steps(query, self.view, sources)):
            return None
        name = self.names.stems[key]
        if key == IMPLICIT_DOMAIN:
            name = frozenset(self.vocabulary.stems(steps[0].source.title))
        named = any(
            term.match(name | steps[0].caption_stems)
            for term in query.terms
            if term.word not in self.vocabulary.generic | firm
        )
        features = {
            "steps": 1.0,
            "steps_asked_for": bool(firm),
            "named": self.names.shares(query.terms)[key] if key != IMPLICIT_DOMAIN else named,
            "unnamed": not named and not query.follows,
            "domain": log_share(self.domains[key]),
        }
        explained = name | steps[0].caption_stems | set(map(stem, firm | loose))
        return _Reading(None, steps, not firm, explained, features)


def _is_time(term: Term) -> bool:
    return bool(hours(f"{term.word} dias") or hours(f"2 {term.word}")) or term.word[:5] in (
        "habil",
        "natur",
    )
