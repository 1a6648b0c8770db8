"""Grows the best sentence into a complete quotation: its list, its antecedent, its exception."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from appliance.answering.gate import Candidate
from appliance.knowledge.passages import IMPLICIT_DOMAIN, Passage
from appliance.knowledge.query import Query
from appliance.knowledge.search import coverage
from appliance.knowledge.view import View
from appliance.spanish.text import words
from appliance.spanish.vocabulary import Vocabulary

# Room for a further sentence, in characters of the whole reply. What completes the best sentence
# is never left out for length. Statutes, whose sentences run long, get more.
_BRIEF, _AMPLE, _STATUTE = 580, 860, 1160
_LONG_SENTENCE = 300
_LONGEST_LIST = 6000
_RIVAL, _OUTSIDER = 0.1, 0.005
"""The chance of being the best sentence that earns ample room, and that earns any."""
_MOST_SENTENCES = 3


@dataclass(frozen=True, slots=True)
class Excerpts:
    view: View
    vocabulary: Vocabulary

    def quote(self, query: Query, candidates: Sequence[Candidate]) -> list[Passage]:
        """Best first."""
        best = candidates[0].passage
        quoted = self._complete(query, best)
        ample = _STATUTE if len(best.sentence.text) > _LONG_SENTENCE else _AMPLE
        chosen, own = 1, self._documents_beside(best)
        for other in (c for c in candidates[1:] if c.passage.source.id in own):
            least = _OUTSIDER if other.passage.source == best.source else 2 * _RIVAL
            if chosen < _MOST_SENTENCES and other.share > least and other.passage not in quoted:
                more = _joined(quoted, self._complete(query, other.passage))
                if _length(more) <= (ample if other.share > _RIVAL else _BRIEF):
                    quoted, chosen = more, chosen + 1
        after = self._neighbours(best)[1]
        if after and len(quoted) < _MOST_SENTENCES and after.sentence.block == best.sentence.block:
            more = _joined(quoted, [after])
            if _length(more) <= _BRIEF and not after.sentence.text.endswith(":"):
                return more
        return quoted

    def _documents_beside(self, best: Passage) -> frozenset[int]:
        """The best sentence settles the domain, and the rest of a reply is from its documents."""
        domains = self.view.snapshot.domains.values()
        own = (d for d in domains if best.source.id in d.documents or d.id == IMPLICIT_DOMAIN)
        return frozenset().union(*(domain.documents for domain in own))

    def _complete(self, query: Query, passage: Passage) -> list[Passage]:
        sentence, source = passage.sentence, passage.source.id
        before, after = self._neighbours(passage)
        if after and after.sentence.lead_in == passage.position:
            items = self.view.list_at(source, after.position)
            nearest = max(items, key=lambda item: _particular(query, item), default=after)
            return [passage, *(items if _whole(query, nearest, items) else [nearest])]
        quoted = [passage]
        if sentence.group is not None and sentence.kind == "item" and not sentence.step:
            if sentence.lead_in is not None:
                quoted += self.view.passages(source, sentence.lead_in, sentence.lead_in + 1)
            items = self.view.list_at(source, sentence.group)
            asks_for_list = "list" in query.wants or not _particular(query, passage)
            if asks_for_list and _whole(query, passage, items):
                return _joined(quoted, items)
        elif sentence.group is not None and "list" in query.wants and not sentence.step:
            rows = self.view.list_at(source, sentence.group)
            if not _particular(query, passage) and _length(rows) <= _AMPLE:
                return _joined(quoted, rows)
        if before and self._opens_with("anaphora", passage):
            quoted.append(before)
        if after and self._opens_with("exception", after):
            quoted += self._complete_lead_in(after)
        return _joined(quoted)

    def _complete_lead_in(self, passage: Passage) -> list[Passage]:
        after = self._neighbours(passage)[1]
        introduces = after and after.sentence.lead_in == passage.position
        items = self.view.list_at(passage.source.id, passage.position + 1) if introduces else []
        return [passage, *items]

    def _neighbours(self, passage: Passage) -> tuple[Passage | None, Passage | None]:
        near = {
            other.position - passage.position: other
            for other in self.view.passages(
                passage.source.id, passage.position - 1, passage.position + 2
            )
            if other.sentence.headings == passage.sentence.headings
            or other.sentence.lead_in == passage.position
        }
        return near.get(-1), near.get(1)

    def _opens_with(self, kind: str, passage: Passage) -> bool:
        return bool(self.vocabulary.phrases[kind].length_at(words(passage.sentence.text[:80])))


def _particular(query: Query, item: Passage) -> float:
    """How much of the question is about this item, and not about what its list is of."""
    return coverage(query.terms, frozenset(item.stems) - item.caption_stems)


def _whole(query: Query, item: Passage, items: Sequence[Passage]) -> bool:
    """A short list comes whole. A long one does when it is asked for, and not one of its items."""
    if _length(items) <= _AMPLE - 150:
        return True
    particular = _particular(query, item)
    asked_for = particular < 0.25 if "list" in query.wants else not particular
    return asked_for and _length(items) <= _LONGEST_LIST


def _joined(*runs: Iterable[Passage]) -> list[Passage]:
    return list({passage.id: passage for run in runs for passage in run}.values())


def _length(passages: Sequence[Passage]) -> int:
    """About what the reply will take, with a line for each document and each section."""
    documents = {passage.source for passage in passages}
    sections = {(p.source.id, p.sentence.headings) for p in passages if p.sentence.headings}
    framing = sum(45 + min(100, len(source.title)) for source in documents) + 35 * len(sections)
    return framing + sum(len(passage.sentence.text) + 3 for passage in passages)
