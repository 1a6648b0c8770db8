"""What decoding needs from llama.cpp, whether it is linked into a worker or behind its server."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from appliance.errors import UnavailableError

T = TypeVar("T")

SYSTEM_PROMPTS = 4  # How many a worker keeps cached.


@dataclass(frozen=True)
class Token:
    id: int
    piece: bytes


@dataclass(frozen=True)
class Prompt:
    system: list[int]  # The part worth keeping between calls.
    rest: list[int]


@dataclass(frozen=True)
class Fork:
    """A point in the reply where more than one token can come next."""

    said: tuple[int, ...]  # The reply up to here.
    candidates: tuple[int, ...]
    remainder: str  # The grammar of what may follow.


class Engine(Protocol):
    """A deadline is a reading of `time.monotonic`, which every process of a machine shares."""

    template: str
    context_tokens: int

    def tokenize(self, text: str, special: bool, deadline: float) -> Sequence[Token]:
        """Control tokens are recognised only if `special`."""

    def logits(
        self, prompt: Prompt, grammar: str, forks: Sequence[Fork], deadline: float
    ) -> list[list[float]]:
        """For each fork, its candidates' logits under the grammar, give or take a constant."""

    def generate(self, prompt: Prompt, grammar: str, max_tokens: int, deadline: float) -> str:
        """The likeliest token that the grammar allows, again and again."""


Job = Callable[[Engine, float], T]


class Runner(Protocol):
    """Runs a job where the engine is, or raises `UnavailableError` by the deadline."""

    def run(self, job: Job[T], deadline: float) -> T: ...

    def prime(self, job: Job[object], seconds: float) -> None:
        """Start a job that only fills the cache. Nobody waits for it or hears of its failure."""

    def close(self) -> None: ...


def late() -> UnavailableError:
    return UnavailableError(
        "The language model did not answer in time. "
        "If this is frequent, give it more cores or a smaller profile."
    )


def seconds_left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise late()
    return left
