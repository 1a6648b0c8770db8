"""Grows the best sentence into a complete quotation: its list, its antecedent, its exception."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from appliance.answering.gate import Candidate
from appliance.knowledge.passages import Passage
from appliance.knowledge.query import Query
from appliance.knowledge.view import View
from appliance.spanish.text import words
from appliance.spanish.vocabulary import Vocabulary

# In characters of quoted text. What completes the best sentence is never left out for length.
_BRIEF, _AMPLE, _LONGEST_LIST = 450, 700, 6000
_RIVAL = 0.12
_MOST_SENTENCES = 3


@dataclass(frozen=True, slots=True)
class Excerpts:
    view: View
    vocabulary: Vocabulary

    def quote(self, query: Query, candidates: Sequence[Candidate]) -> list[Passage]:
        """Best first."""
        best = candidates[0]
        quoted = self._complete(query, best.passage, candidates)
        chosen = 1
        for other in candidates[1:]:
            if chosen == _MOST_SENTENCES or other.passage in quoted:
                continue
            more = _joined(quoted, self._complete(query, other.passage, candidates))
            room = _AMPLE if other.share > _RIVAL else _BRIEF if other.share > _RIVAL / 4 else 0
            if _length(more) <= room:
                quoted, chosen = more, chosen + 1
        after = self._neighbours(best.passage)[1]
        if (
            after
            and len(quoted) < _MOST_SENTENCES
            and after.sentence.block == best.passage.sentence.block
        ):
            more = _joined(quoted, [after])
            quoted = (
                more
                if _length(more) <= _BRIEF and not after.sentence.text.endswith(":")
                else quoted
            )
        return quoted

    def _complete(
        self, query: Query, passage: Passage, candidates: Sequence[Candidate]
    ) -> list[Passage]:
        sentence, source = passage.sentence, passage.source.id
        before, after = self._neighbours(passage)
        quoted = [passage]
        if after and after.sentence.lead_in == passage.position:
            items = self.view.list_at(source, after.position)
            if "list" not in query.wants and _length([passage, *items]) > _AMPLE:
                items = [c.passage for c in candidates if c.passage in items][:2] or items
            return quoted + (items if _length(items) <= _LONGEST_LIST else [])
        if sentence.group is not None:
            lead_in = []
            if sentence.lead_in is not None and sentence.kind == "item":
                lead_in = self.view.passages(source, sentence.lead_in, sentence.lead_in + 1)
            if self._wants_whole_list(query, passage, candidates):
                items = self.view.list_at(source, sentence.group)
                if _length(items) <= _LONGEST_LIST:
                    return _joined(quoted, lead_in, items)
            quoted += lead_in if not sentence.step else []
        if before and self._opens_with("anaphora", passage):
            quoted.append(before)
        if after and self._opens_with("exception", after):
            quoted.append(after)
            following = self._neighbours(after)[1]
            if following and following.sentence.lead_in == after.position:
                quoted += self.view.list_at(source, following.position)
        return _joined(quoted)

    def _wants_whole_list(
        self, query: Query, item: Passage, candidates: Sequence[Candidate]
    ) -> bool:
        """The question is about what the list is of, and not about one of its items."""
        own = frozenset(item.stems)
        particular = sum(
            term.weight
            for term in query.asked
            if term.match(own) and not term.match(item.caption_stems)
        )
        if item.sentence.step or item.sentence.kind == "row":
            return "list" in query.wants and not particular and not item.sentence.step
        return particular < 0.6 if "list" in query.wants else not particular and not query.wants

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


def _joined(*runs: Iterable[Passage]) -> list[Passage]:
    return list({passage.id: passage for run in runs for passage in run}.values())


def _length(passages: Iterable[Passage]) -> int:
    return sum(len(passage.sentence.text) + 1 for passage in passages)
