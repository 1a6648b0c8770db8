"""The language model: it chooses among options, or writes under a grammar."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from appliance.inference import decoding
from appliance.inference.decoding import Choice, Chosen
from appliance.inference.engine import Runner
from appliance.settings.models import ModelsSettings

__all__ = ["Choice", "Chosen", "LanguageModel"]


class LanguageModel:
    """Safe to share between threads. A crash, a hang or a missed deadline is `UnavailableError`.

    Control tokens in any text are plain text, and a text too long for the context loses its middle.
    """

    def __init__(self, runner: Runner, settings: ModelsSettings) -> None:
        self.runner = runner
        self._settings = settings

    def choose(
        self, system: str, user: str, choices: Sequence[Choice], seconds: float | None = None
    ) -> Chosen:
        """One option of each choice, in order. `system` is cached, so put what varies in `user`."""
        if not choices or len({choice.name for choice in choices}) < len(choices):
            raise ValueError("Give at least one choice, each with a name of its own.")
        started = time.monotonic()
        job = partial(decoding.choose, system, user, tuple(choices))
        chosen = self.runner.run(job, started + (seconds or self._settings.choose_seconds))
        return replace(chosen, milliseconds=1000 * (time.monotonic() - started))

    def write(self, system: str, user: str, grammar: str, max_tokens: int) -> str:
        """Greedy text under a GBNF grammar. At `max_tokens` it stops, complete or not."""
        if max_tokens < 1 or not grammar:
            raise ValueError("Give a grammar and room for at least one token.")
        job = partial(decoding.write, system, user, grammar, max_tokens)
        return self.runner.run(job, time.monotonic() + self._settings.write_seconds)

    def prime(self, system: str) -> None:
        """Cache a system prompt in the background, now and whenever the worker restarts."""
        job = partial(decoding.write, system, "", 'root ::= "."', 1)
        self.runner.prime(job, self._settings.write_seconds)

    def close(self) -> None:
        self.runner.close()
