"""Returns to the previous snapshot, without bringing back what has been deleted since."""

from pathlib import Path

from appliance.errors import ApplianceError
from appliance.indexing.corpus import TABLES
from appliance.indexing.ledger import Ledger, read_ledger
from appliance.indexing.lock import only_run
from appliance.knowledge.manifest import Manifest, read_manifest
from appliance.knowledge.pointer import Pointer, Published, read_pointer, write_pointer
from appliance.knowledge.report import last_report, save_report
from appliance.knowledge.snapshot import Snapshot


def roll_back(data: Path, embedder: str) -> Published:
    with only_run(data):
        pointer = read_pointer(data)
        if pointer is None or pointer.previous is None:
            raise ApplianceError(
                "There is no previous snapshot. Correct the corpus and run `appliance index`."
            )
        folder = pointer.previous.folder(data)
        try:
            Snapshot(folder, embedder)
        except ApplianceError:
            raise ApplianceError(
                "The previous snapshot is damaged, or was built with other models or code. "
                "Correct the corpus and run `appliance index`."
            ) from None
        manifest = read_manifest(folder)
        assert manifest
        moved = _moves(pointer.previous, manifest, read_ledger(data))
        restored = Published(name=pointer.previous.name, moved=moved)
        write_pointer(data, Pointer(current=restored))
        if report := last_report(data):
            update = {"outcome": "rolled_back", "snapshot": restored.name}
            save_report(data, report.model_copy(update=update))
        return restored


def _moves(previous: Published, manifest: Manifest, ledger: Ledger) -> dict[str, str | None]:
    """A renamed file takes its new path, under which it may be withdrawn or restricted."""
    homes = {
        original: path for path, entry in ledger.entries.items() for original in entry.originals
    }
    has_table = any(path.lower() in TABLES for path in ledger.entries)
    moved: dict[str, str | None] = {}
    for path, originals in manifest.originals.items():
        now = previous.moved.get(path, path)
        if path.lower() in TABLES:
            now = now if has_table else None
        elif now is not None and now not in ledger.entries:
            now = homes.get(originals[-1])
        if now != path:
            moved[path] = now
    return moved
