"""BM25 over arrays: for each stem and document, the passages that have it in or around them.

SQLite's FTS5 scores a row at a time, which took ten times as long on 10,000 pages.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

JOINED = "CAST(group_concat(passages, '') AS BLOB)"
"""In SQL, one stem's postings from many documents."""
_POSTING = np.dtype([("id", "<i8"), ("uses", "<f2"), ("length", "<f2")])
_WORTH = (1.0, 0.6, 0.25)
"""Of a use in the sentence, in its caption, and in a sentence nearby."""
_K1, _B, _LONGEST = 1.2, 0.75, 5000


def postings_of(passages: Iterable[tuple[int, Sequence[str]]]) -> dict[str, bytes]:
    """Each passage is its id, and the spaced stems of its sentence, caption and neighbours."""
    found: dict[str, list[tuple[int, float, int]]] = defaultdict(list)
    for key, columns in passages:
        uses: dict[str, float] = defaultdict(float)
        length = 0
        for worth, column in zip(_WORTH, columns, strict=True):
            for stem in column.split():
                uses[stem] += worth
                length += 1
        for stem, count in uses.items():
            found[stem].append((key, min(count, _LONGEST), min(length, _LONGEST)))
    return {stem: np.array(rows, _POSTING).tobytes() for stem, rows in found.items()}


def in_sentence(packed: bytes) -> list[int]:
    """The passages that have the stem themselves, and not only around them."""
    rows = np.frombuffer(packed, _POSTING)
    return [*rows["id"][rows["uses"] >= _WORTH[0]].tolist()]


def best_matches(
    stems: Sequence[str], postings: Mapping[str, bytes], size: int, count: int
) -> dict[int, float]:
    """Scores by passage id, best first, among `size` passages."""
    if not postings:
        return {}
    times = Counter(stems)
    sizes = [len(packed) // _POSTING.itemsize for packed in postings.values()]
    rarities = [
        times[stem] * math.log(1 + (size - held + 0.5) / (held + 0.5))
        for stem, held in zip(postings, sizes, strict=True)
    ]
    rows = np.frombuffer(b"".join(postings.values()), _POSTING)
    uses, length = rows["uses"].astype(np.float32), rows["length"].astype(np.float32)
    damped = uses / (uses + _K1 * (1 - _B + _B * length / length.mean()))
    order = np.argsort(rows["id"], kind="stable")  # It merges the stems' runs, already in order.
    ids = rows["id"][order]
    starts = np.flatnonzero(np.diff(ids, prepend=-1))
    scores = np.add.reduceat((np.repeat(rarities, sizes) * damped)[order], starts)
    best = np.argpartition(-scores, min(count, len(scores)) - 1)[:count]
    best = best[np.argsort(-scores[best])]
    return dict(zip(ids[starts[best]].tolist(), scores[best].tolist(), strict=True))
