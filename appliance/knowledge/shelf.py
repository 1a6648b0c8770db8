"""The snapshots of a site, and which of them is being served."""

import threading
from pathlib import Path

from appliance.errors import ApplianceError
from appliance.knowledge.schema import POINTER
from appliance.knowledge.snapshot import Snapshot


class Shelf:
    def __init__(self, data: Path, embedder: str) -> None:
        self.folder = data / "snapshots"
        self._embedder = embedder
        self._open: Snapshot | None = None
        self._lock = threading.Lock()

    def current(self) -> Snapshot:
        """Asked on every turn, so that a running server follows the nightly index."""
        try:
            name = (self.folder / POINTER).read_text(encoding="utf-8").strip()
        except FileNotFoundError:
            raise ApplianceError("This site has no index yet. Run `appliance index`.") from None
        with self._lock:
            if self._open is None or self._open.name != name:
                self._open = Snapshot(self.folder / name, self._embedder)
            return self._open

    def withdrawn(self) -> frozenset[str]:
        """Paths under the corpus folder that no snapshot may quote."""
        return frozenset()
