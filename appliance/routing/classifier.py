"""Scores a message against each domain, from its embedding and its character n-grams.

The weights are fitted at index time, by `indexing.router`.
"""

import zlib
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from appliance.spanish.text import words

BUCKETS = 1 << 14


def grams(text: str) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """The buckets of a text's n-grams, and their damped counts."""
    counts = Counter(bucket for word in words(text) for bucket in _buckets(word[:30]))
    buckets = np.fromiter(counts, np.intp, len(counts))
    return buckets, 1 + np.log(np.fromiter(counts.values(), np.float32, len(counts)))


@lru_cache(maxsize=20_000)
def _buckets(word: str) -> tuple[int, ...]:
    padded = f" {word} "
    return tuple(
        zlib.crc32(padded[start : start + size].encode()) % BUCKETS
        for size in (3, 4, 5)
        for start in range(len(padded) - size + 1)
    )


def weighted_grams(text: str, idf: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    buckets, counts = grams(text)
    values = counts * idf[buckets]
    return buckets, values / (np.linalg.norm(values) or 1.0)


def domain_scores(
    arrays: Mapping[str, NDArray[Any]], text: str, vector: NDArray[np.float32]
) -> NDArray[np.float32]:
    """In the order of the snapshot's domains: near 1 for a clear match, near 0 for none."""
    buckets, values = weighted_grams(text, arrays["idf"])
    scores: NDArray[np.float32] = values @ arrays["grams"][buckets] + vector @ arrays["meaning"]
    return scores


def familiarity(arrays: Mapping[str, NDArray[Any]], text: str) -> float:
    """The share of a text's n-grams that the examples use, beyond what chance would give."""
    buckets, values = weighted_grams(text, arrays["idf"])
    seen = arrays["idf"] < arrays["idf"].max()
    return float(np.square(values[seen[buckets]]).sum() - seen.mean() / 2)
