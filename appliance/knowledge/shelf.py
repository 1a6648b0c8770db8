"""The snapshots of a site, and which of them is being served."""

import logging
import threading
import time
from pathlib import Path

from appliance.errors import ApplianceError
from appliance.knowledge.pointer import Published, read_pointer
from appliance.knowledge.snapshot import Snapshot
from appliance.knowledge.withdrawals import read_withdrawals

_RETRY_SECONDS = 60


class Shelf:
    def __init__(self, data: Path, embedder: str, pinned: Published | None = None) -> None:
        """With `pinned` it serves that snapshot, whichever is current."""
        self._data = data
        self._embedder = embedder
        self._pinned = pinned
        self._published: Published | None = None
        self._open: tuple[Snapshot, Snapshot] | None = None
        """With its process table, and without it."""
        self._failed: Published | None = None
        self._retry_at = 0.0
        self._loading = threading.Lock()

    def current(self) -> Snapshot:
        """Asked on every turn, so that a running server follows the nightly index.

        The turn that first sees a new snapshot loads it. The others go on with the old one.
        """
        if (pair := self._open) is None:
            with self._loading:
                pair = self._open or self._load(self._wanted())
        else:
            pair = self._followed() or pair
        whole, tableless = pair
        whole.check()
        return tableless if whole.meta["table"] in self.withdrawn() else whole

    def withdrawn(self) -> frozenset[str]:
        """Paths under the corpus folder that no snapshot may quote."""
        return read_withdrawals(self._data).paths

    def _wanted(self) -> Published:
        if self._pinned:
            return self._pinned
        if (pointer := read_pointer(self._data)) is None:
            raise ApplianceError("This site has no index yet. Run `appliance index`.")
        return pointer.current

    def _followed(self) -> tuple[Snapshot, Snapshot] | None:
        wanted = None
        try:
            wanted = self._wanted()
            waiting = wanted == self._failed and time.monotonic() < self._retry_at
            if wanted != self._published and not waiting and self._loading.acquire(blocking=False):
                try:
                    # Another turn may have loaded it, or a later one, in the meantime.
                    if (wanted := self._wanted()) != self._published:
                        self._load(wanted)
                finally:
                    self._loading.release()
        except (ApplianceError, OSError, MemoryError) as error:
            if wanted != self._failed or time.monotonic() >= self._retry_at:
                logging.getLogger(__name__).error("The old index stays in use. %s", error)
                self._failed, self._retry_at = wanted, time.monotonic() + _RETRY_SECONDS
        return self._open

    def _load(self, wanted: Published) -> tuple[Snapshot, Snapshot]:
        whole = Snapshot(wanted.folder(self._data), self._embedder).with_moves(wanted.moved)
        self._open = pair = whole, whole.with_moves({whole.meta["table"]: None})
        self._published = wanted
        return pair
