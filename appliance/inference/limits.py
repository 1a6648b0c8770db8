"""Fitting text and tokens to what a model accepts."""

from typing import TypeVar

Run = TypeVar("Run", str, list[int])


def utf8(text: str) -> bytes:
    """JSON can carry half of a surrogate pair, which no native library accepts."""
    return text.encode(errors="replace")


def windows(tokens: list[int], size: int, overlap: int = 0) -> list[list[int]]:
    """The fewest windows of at most `size` that cover `tokens`, of near equal length."""
    if len(tokens) <= size:
        return [tokens]
    span = len(tokens) - overlap
    count = -(-span // (size - overlap))
    return [tokens[span * i // count : span * (i + 1) // count + overlap] for i in range(count)]


def ends(run: Run, size: int) -> Run:
    """At most `size` of it, without the middle: a message asks at its start or at its end."""
    if len(run) <= size:
        return run
    return run[: size // 2] + run[len(run) - (size - size // 2) :]
