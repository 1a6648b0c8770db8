"""How much of their wording two documents share, estimated from a small sketch of each."""

import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

_SLOTS = 256
# Fixed odd multipliers, one hash function each. Sketches are cached, so they must never vary.
_MULTIPLIERS = np.array(
    [pow(0x9E3779B97F4A7C15, power, 1 << 64) for power in range(1, _SLOTS + 1)], np.uint64
)


def sketch(words: Sequence[str]) -> str:
    """A MinHash of its pairs of words. Numbers are all alike, since versions differ in them."""
    masked = [re.sub(r"\d[\d.,]*", "0", word) for word in ("", *words, "")]
    pairs = {zlib.crc32(f"{a} {b}".encode()) for a, b in pairwise(masked)}
    hashes = np.fromiter(pairs, np.uint64, len(pairs))
    least = np.array([(hashes * multiplier).min() for multiplier in _MULTIPLIERS])
    return bytes((least >> np.uint64(24)).astype("<u2")).hex()


def resemblances(sketches: Sequence[str], least: float) -> Iterator[tuple[int, int, float]]:
    """The places of every two that share at least `least` of their pairs, and that share."""
    rows = np.frombuffer(bytes.fromhex("".join(sketches)), "<u2").reshape(-1, _SLOTS)
    for first in range(len(rows) - 1):
        shares = (rows[first + 1 :] == rows[first]).mean(axis=1)
        for offset in np.flatnonzero(shares >= least).tolist():
            yield first, first + 1 + offset, float(shares[offset])
