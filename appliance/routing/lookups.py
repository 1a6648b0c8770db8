"""Recognises questions that the process table or a whole procedure answers.

The words left over, once the process and the column are accounted for, tell "¿cuánto tarda una
aclaración?" from the same question about a particular case, which only the policy can answer.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from appliance.knowledge.asks import Ask, Lookup
from appliance.knowledge.facts import ID_COLUMN, TIME_COLUMN, FactQuery
from appliance.knowledge.passages import Passage
from appliance.knowledge.query import Query, Term
from appliance.knowledge.search import Hit, coverage
from appliance.knowledge.steps import find_steps
from appliance.knowledge.view import View
from appliance.routing.columns import Columns, columns_asked, rows_selected
from appliance.routing.names import NAMED, Names
from appliance.settings.calibration import Features, Weights, log_share, probability
from appliance.spanish.text import stem, words
from appliance.spanish.values import hours
from appliance.spanish.vocabulary import Phrases, Vocabulary, outside

_PROCESS_WORDS = frozenset({"proceso", "procesos", "tramite", "tramites", "tabla"})
_ID_WORDS = _PROCESS_WORDS | {"clave", "codigo", "corresponde", "significa"}


@dataclass(frozen=True, slots=True)
class _Reading:
    kind: Literal["time", "column", "across", "steps"]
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
        # "…los procesos críticos. ¿Cuáles son?" leaves its whole subject in the story.
        bare = not query.follows and not query.asked and not query.wants - {"list", "who"}
        said, terms = words(query.text if bare else query.ask), query.terms if bare else query.asked
        table = self.view.snapshot.table
        readings = [self._procedure(query, words(query.ask), hits)]
        if table.labels:
            columns = columns_asked(self._outside_names(said), terms, table, self.vocabulary)
            readings += [self._across(said, terms, columns), self._of_process(query, said, columns)]
        lookups = [self._weighed(query, said, hits, reading) for reading in readings if reading]
        return max(lookups, key=lambda lookup: lookup.probability, default=None)

    def _outside_names(self, said: list[str]) -> list[str]:
        """ "Inversión a plazo" asks for no time, and "cambio de canal" for no channel."""
        names = Phrases(words(process.name) for process in self.view.snapshot.table.processes)
        return outside(said, names, self.vocabulary.phrases["idiom"])

    def _weighed(
        self, query: Query, said: list[str], hits: Sequence[Hit], reading: _Reading
    ) -> Lookup:
        average = self.vocabulary.phrases["average"].words_in(
            said if query.follows else words(query.text)
        )
        idle = self.vocabulary.generic_stems.union(map(stem, average | query.borrowed))
        left = [t for t in query.terms if t.stem not in idle and not t.match(reading.explained)]
        asked = [term for term in left if term.asked]
        # A sentence that holds the leftover words is about a case of its own.
        particular = max(
            (hit.share * coverage(left, frozenset(hit.passage.stems)) for hit in hits[:5]),
            default=0.0,
        )
        shared = {
            **reading.features,
            "loose": reading.loose,
            "average": bool(average and reading.facts),
            "says_process": not _PROCESS_WORDS.isdisjoint(said),
            "nothing_left": not asked,
            "nothing_at_all_left": not left,
            "left": min(2.0, sum(term.weight for term in asked if term.known)),
            "left_unknown": min(2, sum(not term.known for term in asked)),
            "left_in_story": min(2.0, sum(t.weight for t in left if not t.asked and t.known)),
            "particular": particular,
            "follows": query.follows,
            "model": self.hint.get("steps" if reading.steps else "facts", 0.0),
        }
        # Each kind of reading shares the common weights, and departs from them by its own.
        own = {f"{reading.kind}.{name}": value for name, value in shared.items()}
        features = {**shared, **own, reading.kind: 1.0}
        if not left and reading.features.get("named", 1.0) >= NAMED:
            # A process, a column and nothing else: no other evidence has a say.
            unsure = reading.loose and reading.kind == "time"
            features = {"outright_loose_time" if unsure else "outright": 1.0}
        return Lookup(
            reading.facts,
            tuple(reading.steps),
            features,
            probability(self.weights, features),
            reading.loose,
            left=tuple(term.word for term in asked),
            particular=bool(asked) or shared["left_in_story"] > 1,
            deadline=reading.kind == "time" and not average,
        )

    def _of_process(self, query: Query, said: list[str], columns: Columns) -> _Reading | None:
        rows = {process.id: process for process in self.view.snapshot.table.processes}
        named = [key for key in self.names.named(query.asked) if key in rows]
        columns = columns if columns.keys else self._identity(query, said)
        if not columns.keys or not rows:
            return None
        shares = self.names.shares(query.asked if named else query.terms)
        chosen = [max(named or rows, key=lambda key: shares[key] + self.domains[key])]
        if not {"y", "o", "vs", "contra", "cada"}.isdisjoint(said[1:]):
            for key in named or self.names.named(query.terms):
                taken = frozenset().union(*(self.names.stems[other] for other in chosen))
                rest = [term for term in query.terms if not term.match(taken)]
                chosen += [key] if key in rows and key in self.names.named(rest) else []
        explained = set(columns.stems)
        for key in chosen:
            # "¿Es alta la criticidad?" and "¿se atiende por teléfono?" name a value of the column.
            values = (rows[key].facts.get(c, "") for c in columns.keys if c != TIME_COLUMN)
            explained.update(self.vocabulary.stems(" ".join((key, rows[key].name, *values))))
        features = {
            "named": shares[chosen[0]],
            "unnamed": not shares[chosen[0]] and not query.follows,
            "domain": log_share(sum(self.domains[key] for key in chosen)),
            "undocumented": not self.view.snapshot.domains[chosen[0]].documents,
        }
        kind: Literal["time", "column"] = "time" if columns.keys == (TIME_COLUMN,) else "column"
        facts = FactQuery(columns.keys, tuple(chosen))
        return _Reading(kind, facts, (), columns.loose, frozenset(explained), features)

    def _identity(self, query: Query, said: list[str]) -> Columns:
        """ "¿Qué proceso es el P-04?" has an id, and asks nothing else."""
        ids = Phrases(words(key) for key in self.names.by_id(query.terms))
        cues = self.vocabulary.phrases["identity"]
        rest = set(outside(said, ids, cues)) - self.vocabulary.stop - self.vocabulary.filler
        asks = ids.found_in(words(query.text)) and cues.found_in(said) and rest <= _ID_WORDS
        return Columns((ID_COLUMN,) if asks else (), False, frozenset(map(stem, _ID_WORDS)))

    def _across(self, said: list[str], terms: Sequence[Term], columns: Columns) -> _Reading | None:
        phrases, table = self.vocabulary.phrases, self.view.snapshot.table
        plural = phrases["every_process"].found_in(said)
        extremes: list[Literal["slowest", "fastest"]] = ["slowest", "fastest"]
        extreme = next((kind for kind in extremes if phrases[kind].found_in(said)), None)
        extreme = None if hours(" ".join(said)) else extreme
        if not phrases["across"].found_in(said) and not (extreme and "cual" in said):
            return None
        explained = set(columns.stems)
        selection = None
        if extreme:
            columns = Columns((TIME_COLUMN,), False, columns.stems)
            explained.update(map(stem, phrases[extreme].words_in(said)))
        elif selection := rows_selected(said, terms, columns, table, self.vocabulary):
            explained |= selection.stems
        elif not plural:
            return None
        where = (selection.column, selection.values) if selection else None
        shown = dict.fromkeys([*(where[:1] if where else ()), *columns.keys]) or [*table.labels][:1]
        features: Features = {"plural": plural, "selects": bool(where or extreme)}
        facts = FactQuery(tuple(shown), (), where, extreme)
        return _Reading("across", facts, (), False, frozenset(explained), features)

    def _procedure(self, query: Query, said: list[str], hits: Sequence[Hit]) -> _Reading | None:
        firm, loose = (self.vocabulary.phrases[kind].words_in(said) for kind in ("steps", "how"))
        # "¿Como cuánto tarda?" asks for a value, whatever its first word.
        if not firm and (not loose or query.wants):
            return None
        key = max(self.domains, key=self.domains.__getitem__)
        documents = self.view.snapshot.domains[key].documents
        found = [hit.passage.source.id for hit in hits if hit.passage.source.id in documents]
        sources = dict.fromkeys(found[:8] if len(documents) > 5 else sorted(documents))
        if not (steps := find_steps(query, hits, self.view, sources)):
            return None
        explained = self.names.stems[key] | steps[0].caption_stems
        subject = [t for t in query.terms if t.word not in self.vocabulary.generic | firm | loose]
        titled = sum(term.match(explained) for term in subject) / max(1, len(subject))
        named = max(self.names.shares(query.terms)[key], titled)
        features = {
            "named": named,
            "unnamed": not named and not query.follows,
            "domain": log_share(self.domains[key]),
            "in_steps": coverage(subject, explained.union(*(step.stems for step in steps))),
        }
        explained |= set(map(stem, firm | loose))
        return _Reading("steps", None, steps, not firm, explained, features)


def split_off_facts(ask: Ask, vocabulary: Vocabulary) -> tuple[str, ...]:
    """ "Criticidad del crédito y si pide aval" asks one thing of the table, and one of a policy."""
    lookup, pieces = ask.lookup, ask.query.ask.split(" y ")
    if lookup and lookup.facts and lookup.facts.processes and lookup.left:
        for cut in range(len(pieces) - 1, 0, -1):
            halves = " y ".join(pieces[:cut]), " y ".join(pieces[cut:])
            for facts, other in (map(words, halves), map(words, halves[::-1])):
                cues = (*vocabulary.cues.values(), vocabulary.phrases["average"])
                if set(lookup.left) <= set(other) and any(cue.found_in(facts) for cue in cues):
                    return halves
    return (ask.query.ask,)
