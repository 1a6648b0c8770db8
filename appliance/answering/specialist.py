"""Finds the sources for each thing asked: table rows, a procedure, passages, or none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from appliance.answering.conflicts import rivals_of_passage, rivals_of_row
from appliance.answering.excerpts import Excerpts
from appliance.answering.findings import Facts, Finding
from appliance.answering.gate import Gate
from appliance.answering.rows import second_look
from appliance.knowledge.asks import Ask, Lookup
from appliance.knowledge.facts import find_facts
from appliance.knowledge.passages import IMPLICIT_DOMAIN
from appliance.knowledge.search import Hit
from appliance.knowledge.view import View
from appliance.spanish.vocabulary import Vocabulary

_LIKELY_RIVAL = 0.4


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
        finding = Finding(ask, self._facts(lookup))
        if (
            lookup
            and finding.facts
            and not lookup.loose
            and (lookup.across or not lookup.particular)
        ):
            return self._with_row_rivals(finding)
        finding = self._from_passages(finding)
        if finding.answered or not (lookup := second_look(ask, self.view, self.gate)):
            return finding
        finding = replace(finding, ask=replace(ask, lookup=lookup), facts=self._facts(lookup))
        return self._with_row_rivals(finding)

    def _facts(self, lookup: Lookup | None) -> Facts | None:
        if not lookup or not lookup.facts or lookup.probability < self.floor:
            return None
        rows = find_facts(self.view.snapshot, lookup.facts)
        return Facts(lookup.facts, rows, lookup.probability) if rows else None

    def _with_row_rivals(self, finding: Finding) -> Finding:
        if not finding.facts or len(finding.facts.rows) > 1:
            return finding
        rivals = rivals_of_row(finding.facts.rows[0], finding.ask.hits, self.view, self.vocabulary)
        return self._with_rivals(finding, rivals)

    def _from_passages(self, finding: Finding) -> Finding:
        chances = self._document_chances()
        query, hits = finding.ask.query, finding.ask.hits
        own = [hit for hit in hits if hit.passage.source.id in chances]
        judgement = self.gate.judge(query, own, chances)
        finding = replace(finding, judgement=judgement, probability=judgement.probability)
        if judgement.probability < self.floor:
            return finding
        quoted = Excerpts(self.view, self.vocabulary).quote(query, judgement.candidates)
        lookup = finding.ask.lookup
        if lookup and lookup.left and lookup.deadline:
            # The policy has a deadline for this very case, which the table's average would blur.
            finding = replace(finding, facts=None)
        rivals = rivals_of_passage(judgement.candidates[0], finding.ask, self.vocabulary)
        return self._with_rivals(replace(finding, passages=quoted), rivals)

    def _with_rivals(self, finding: Finding, rivals: Sequence[Hit]) -> Finding:
        """A rival is judged as if it were the only source."""
        for rival in rivals:
            alone = [replace(rival, share=1.0)]
            judged = self.gate.judge(finding.ask.query, alone, {rival.passage.source.id: 1.0})
            # The answer has cleared the floor. Hiding its rival would be the worse mistake.
            if judged.probability >= (_LIKELY_RIVAL if finding.passages else self.floor):
                others = [passage for passage in finding.passages if passage != rival.passage]
                return replace(
                    finding,
                    passages=[*others[:1], rival.passage, *others[1:]],
                    probability=finding.probability or judged.probability,
                    rivals={rival.passage.id: judged.probability},
                )
        return finding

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
