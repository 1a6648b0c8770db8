"""Finds the sources for each thing asked: table rows, a procedure, passages, or none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from appliance.answering.excerpts import Excerpts, conflicts
from appliance.answering.gate import Gate, Judgement
from appliance.knowledge.asks import Ask
from appliance.knowledge.facts import FactQuery, find_facts
from appliance.knowledge.passages import IMPLICIT_DOMAIN, Passage
from appliance.knowledge.processes import Process
from appliance.knowledge.search import Hit
from appliance.knowledge.view import View
from appliance.spanish.values import disagree
from appliance.spanish.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Facts:
    query: FactQuery
    rows: list[Process]
    probability: float


@dataclass(frozen=True, slots=True)
class Finding:
    ask: Ask
    facts: Facts | None = None
    passages: Sequence[Passage] = ()
    """Best first."""
    probability: float = 0.0
    """That the passages answer."""
    conflict: bool = False
    judgement: Judgement | None = None

    @property
    def answered(self) -> bool:
        return bool(self.facts or self.passages)


@dataclass(frozen=True, slots=True)
class Specialist:
    view: View
    vocabulary: Vocabulary
    gate: Gate
    floor: float
    domains: Mapping[str, float]
    """The domains that the question may belong to, with their probabilities."""

    def find(self, ask: Ask) -> Finding:
        lookup = ask.lookup if ask.lookup and ask.lookup.probability >= self.floor else None
        if lookup and lookup.steps:
            return Finding(ask, passages=lookup.steps, probability=lookup.probability)
        facts = None
        if lookup and lookup.facts:
            rows = find_facts(self.view.snapshot, lookup.facts)
            facts = Facts(lookup.facts, rows, lookup.probability) if rows else None
            if facts and not lookup.loose and (not lookup.left or lookup.across):
                return self._checked_against_policy(Finding(ask, facts))
        return self._from_passages(Finding(ask, facts), ask.hits)

    def _from_passages(self, finding: Finding, hits: Sequence[Hit]) -> Finding:
        chances = self._document_chances()
        query = finding.ask.query
        own = [hit for hit in hits if hit.passage.source.id in chances]
        judgement = self.gate.judge(query, own, chances)
        finding = replace(finding, judgement=judgement, probability=judgement.probability)
        if judgement.probability < self.floor:
            return finding
        best, *others = judgement.candidates
        return replace(
            finding,
            passages=Excerpts(self.view, self.vocabulary).quote(query, judgement.candidates),
            conflict=any(conflicts(best, other) for other in others[:2]),
        )

    def _checked_against_policy(self, finding: Finding) -> Finding:
        """Adds a sentence that speaks of the same column, in general, and gives another value."""
        assert finding.facts
        snapshot = self.view.snapshot
        row, *more = finding.facts.rows
        documents = frozenset() if more else snapshot.domains[row.id].documents
        rivals = [
            hit
            for column, value in row.facts.items()
            if (label := set(self.vocabulary.stems(snapshot.table.labels.get(column, ""))))
            for hit in finding.ask.hits[:10]
            if hit.passage.source.id in documents and hit.passage.sentence.kind != "row"
            if 2 * len(label.intersection(hit.passage.stems)) > len(label)
            if disagree(value, hit.passage.sentence.text)
        ]
        if not rivals:
            return finding
        checked = self._from_passages(finding, rivals[:2])
        return replace(checked, conflict=bool(checked.passages))

    def _document_chances(self) -> dict[int, float]:
        """The documents of the plausible domains, and those that no domain claims."""
        domains = self.view.snapshot.domains
        chances: dict[int, float] = {}
        for key, chance in self.domains.items():
            for source in domains[key].documents:
                chances[source] = chances.get(source, 0.0) + chance
        if unclaimed := domains.get(IMPLICIT_DOMAIN):
            chances |= dict.fromkeys(unclaimed.documents, max(self.domains.values()))
        return chances
