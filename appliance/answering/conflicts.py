"""Finds sources in force that give another value for the same case."""

from collections.abc import Sequence

from appliance.answering.gate import Candidate
from appliance.knowledge.asks import Ask
from appliance.knowledge.processes import Process
from appliance.knowledge.search import Hit, coverage
from appliance.knowledge.view import View
from appliance.spanish.values import disagree
from appliance.spanish.vocabulary import Vocabulary

_SEARCHED, _MOST_RIVALS = 12, 2


def rivals_of_passage(best: Candidate, ask: Ask, vocabulary: Vocabulary) -> list[Hit]:
    """Sentences of other documents that speak of the same thing with another quantity."""
    ours = {stem for stem in best.passage.stems if not stem[0].isdigit()}
    title = frozenset(vocabulary.stems(best.passage.source.title))
    subject = [term for term in ask.query.terms if term.match(title)]
    return [
        hit
        for hit in ask.hits[:_SEARCHED]
        if hit.passage.source != best.passage.source
        # Another policy's rule for its own files is no rival to this one's.
        if not subject or coverage(subject, hit.passage.caption_stems.union(hit.passage.stems))
        if len(ours.intersection(hit.passage.stems)) > 0.3 * min(len(ours), len(hit.passage.stems))
        # One that lacks a word of the question is likely about a sibling case.
        if hit.features["all_nearby"] > best.features["all_nearby"] - 0.2
        if disagree(best.passage.sentence.text, hit.passage.sentence.text)
    ][:_MOST_RIVALS]


def rivals_of_row(
    row: Process, hits: Sequence[Hit], view: View, vocabulary: Vocabulary
) -> list[Hit]:
    """Sentences of the process's policy that speak of the same column with another quantity."""
    snapshot = view.snapshot
    return [
        hit
        for column, value in row.facts.items()
        if (label := set(vocabulary.stems(snapshot.table.labels.get(column, ""))))
        for hit in hits[:_SEARCHED]
        if hit.passage.source.id in snapshot.domains[row.id].documents
        if hit.passage.sentence.kind != "row"
        if 2 * len(label.intersection(hit.passage.stems)) > len(label)
        if disagree(value, hit.passage.sentence.text)
    ][:_MOST_RIVALS]
