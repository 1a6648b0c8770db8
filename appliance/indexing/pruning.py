"""Deletes what neither the served snapshot nor the one before it needs."""

import shutil
from pathlib import Path

from appliance.indexing.ledger import Ledger
from appliance.indexing.library import Library, reader
from appliance.knowledge.manifest import read_manifest
from appliance.knowledge.pointer import Pointer
from appliance.knowledge.schema import SNAPSHOTS


def prune_snapshots(data: Path, pointer: Pointer | None) -> list[Path]:
    """Returns the folders that stay. A server that has another open goes on reading it."""
    kept = [p.folder(data) for p in (pointer.current, pointer.previous) if p] if pointer else []
    for folder in (data / SNAPSHOTS).glob("*/"):
        if folder not in kept:
            shutil.rmtree(folder)
    return kept


def prune(data: Path, pointer: Pointer, ledger: Ledger, library: Library) -> None:
    manifests = [m for folder in prune_snapshots(data, pointer) if (m := read_manifest(folder))]
    served = {name for m in manifests for names in m.originals.values() for name in names}
    for file in library.originals.glob("*"):
        if file.name not in served:
            file.unlink()
    library.cache.prune(
        served.union(*(entry.originals for entry in ledger.entries.values())),
        (reader(as_table=True), reader(as_table=False)),
        {owner for manifest in manifests for owner in manifest.embedded},
    )
