"""Times the stages of a turn, for its trace."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    def __init__(self) -> None:
        self.stages: dict[str, float] = {}
        """Milliseconds, in the order that the stages first ran."""

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            elapsed = 1000 * (time.perf_counter() - start)
            self.stages[name] = round(self.stages.get(name, 0.0) + elapsed, 2)
