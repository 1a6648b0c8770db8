"""How many threads llama.cpp may use for its next batch.

Its threads wait for each other by spinning, hundreds of times a batch. If one of them has to share
its core, the others spin through that core's time slices: on two cores beside other work, two
threads were up to six times slower than one. So a batch takes only the cores that are free.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_LOAD = Path("/proc/loadavg")
_CROWDED = 0.8  # The share of its cores below which a batch was evidently competing for them.
_YIELD_SECONDS = 5


class Cores:
    def __init__(self, most: int) -> None:
        self._most = self._obtained = most
        self._until = 0.0

    @contextmanager
    def taken(self) -> Iterator[int]:
        started, used = time.monotonic(), time.process_time()
        threads = max(1, min(self._obtained if started < self._until else self._most, _free()))
        yield threads
        # This also catches what the load cannot show: work that began later, and CPU quotas.
        obtained = (time.process_time() - used) / (time.monotonic() - started)
        if threads > 1 and obtained < _CROWDED * threads:
            self._obtained, self._until = int(obtained), time.monotonic() + _YIELD_SECONDS


def _free() -> int:
    """The load's fourth field counts the threads that want a core right now, this one included."""
    running = int(_LOAD.read_text().split()[3].partition("/")[0]) if _LOAD.exists() else 1
    return (os.cpu_count() or 1) - running + 1
