"""A snapshot as one person may see it on one day. Every read of a passage goes through here."""

import json
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from appliance.knowledge.documents import Sentence
from appliance.knowledge.passages import Passage, passage_id
from appliance.knowledge.postings import JOINED, best_matches
from appliance.knowledge.schema import POSITION_BITS
from appliance.knowledge.snapshot import Snapshot
from appliance.spanish.text import stem

_AMONG = "IN (SELECT value FROM json_each(?))"


class View:
    def __init__(self, snapshot: Snapshot, today: date, hidden: Collection[str] = ()) -> None:
        """`hidden` holds paths under the corpus folder: files, or folders that end in a slash."""
        self.snapshot = snapshot
        self.today = today
        files, folders = set(hidden), tuple(path for path in hidden if path.endswith("/"))
        self.sources = {
            key: source
            for key, source in snapshot.sources.items()
            if source.in_force(today) and source.path not in files
            if not source.path.startswith(folders)
        }
        self._excluded = snapshot.sources.keys() - self.sources.keys()

    def nearest(self, vector: NDArray[np.float32], count: int) -> list[int]:
        excluded = self._excluded
        visible = (lambda key: key >> POSITION_BITS not in excluded) if excluded else None
        count = min(count, sum(source.sentences for source in self.sources.values()))
        while count:
            try:
                ids, _ = self.snapshot.vectors.knn_query(vector, count, 1, visible)
            except RuntimeError:  # The graph reached fewer visible passages than were asked for.
                count //= 2
            else:
                return [int(key) for key in ids[0]]
        return []

    def matching(self, stems: Sequence[str], count: int) -> dict[int, float]:
        """BM25 by passage id. A stem given twice counts double."""
        sql = (
            f"SELECT stem, {JOINED} FROM postings"
            f" WHERE stem {_AMONG} AND document NOT {_AMONG} GROUP BY stem"
        )
        found = self.snapshot.rows(sql, (json.dumps(stems), json.dumps([*self._excluded])))
        return best_matches(stems, dict(found), self.snapshot.size, count)

    def frequencies(self, stems: Iterable[str]) -> dict[str, int]:
        """In how many passages each stem occurs. One that only unseen documents use is left out."""
        sql = f"SELECT stem, passages FROM stems WHERE passages > 0 AND stem {_AMONG}"
        found = dict(self.snapshot.rows(sql, (json.dumps([*stems]),)))
        return {stem: n for stem, n in found.items() if not self._excluded or self._occurs(stem)}

    def uses(self, word: str) -> bool:
        """Whether a word of the corpus is in some document that may be seen."""
        return not self._excluded or self._occurs(stem(word))

    def _occurs(self, stem: str) -> bool:
        sql = f"SELECT 1 FROM postings WHERE stem = ? AND document NOT {_AMONG} LIMIT 1"
        return bool(self.snapshot.rows(sql, (stem, json.dumps([*self._excluded]))))

    def with_vectors(self, ids: Iterable[int]) -> tuple[list[Passage], NDArray[np.float32]]:
        rows = self._rows(f"id {_AMONG}", json.dumps([*ids]))
        vectors = np.frombuffer(b"".join(row[15] for row in rows), np.float16).astype(np.float32)
        shape = (len(rows), self.snapshot.vectors.dim)
        return [self._passage(row) for row in rows], vectors.reshape(shape)

    def passages(self, source: int, start: int = 0, stop: int | None = None) -> list[Passage]:
        """A document's passages in reading order, from position `start` to before `stop`."""
        end = passage_id(source + 1, 0) if stop is None else passage_id(source, stop)
        rows = self._rows("id >= ? AND id < ?", passage_id(source, max(start, 0)), end)
        return [self._passage(row) for row in rows]

    def list_at(self, source: int, start: int) -> list[Passage]:
        """The list or table that starts at a position, with the lists nested in it."""
        items: list[Passage] = []
        while batch := self.passages(source, start + len(items), start + len(items) + 32):
            items += batch
            if len(_trimmed(items, start)) <= len(items) - len(batch):
                break
        return _trimmed(items, start)

    def step_lists(self, source: int) -> list[int]:
        """The positions at which the document's sequences of steps start."""
        sql = "SELECT DISTINCT list FROM passages WHERE step AND id >= ? AND id < ? ORDER BY list"
        rows = self.snapshot.rows(sql, (passage_id(source, 0), passage_id(source + 1, 0)))
        return [start for (start,) in rows if start is not None]

    def _rows(self, where: str, *parameters: object) -> list[Any]:
        rows = self.snapshot.rows(f"SELECT * FROM passages WHERE {where} ORDER BY id", parameters)
        return [row for row in rows if row[0] >> POSITION_BITS in self.sources]

    def _passage(self, row: Sequence[Any]) -> Passage:
        key, text, headings, block, kind, group, lead_in, step, clause, page, ocr = row[:11]
        source, position = divmod(key, 1 << POSITION_BITS)
        path = tuple(headings.split("\n")) if headings else ()
        sentence = Sentence(
            text, path, block, kind, group, lead_in, bool(step), clause, page, bool(ocr)
        )
        stems, above, nearby = (column.split() for column in row[12:15])
        return Passage(
            self.sources[source], position, sentence, row[11],
            tuple(stems), frozenset(above), frozenset(nearby),
        )  # fmt: skip


def _trimmed(passages: list[Passage], start: int) -> list[Passage]:
    """Up to the list's last item, or the end of a list nested in that item."""
    end = start
    for passage in passages:
        lead_in = passage.sentence.lead_in
        if passage.sentence.group == start or (lead_in is not None and start <= lead_in < end):
            end = passage.position + 1
    return passages[: end - start]
