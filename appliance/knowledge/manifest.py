"""What a snapshot was built from, and the checksums that show it to be whole."""

import zlib
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from appliance.errors import ApplianceError
from appliance.knowledge import schema
from appliance.knowledge.report import Remark
from appliance.knowledge.storage import load

MANIFEST = "manifest.json"


class Manifest(BaseModel, frozen=True):
    checksums: dict[str, int]
    recipe: str
    """A digest of all that turns a document into passages. The next snapshot can reuse them
    only if it is the same."""
    inputs: str
    """A digest of everything that went in. While it is the same, there is nothing to publish."""
    originals: dict[str, tuple[str, ...]]
    """The kept copies behind each path."""
    embedded: frozenset[str]
    """The keys under which its vectors are cached."""
    warnings: tuple[Remark, ...]


def checksums(folder: Path) -> dict[str, int]:
    """CRC-32, because every run and every server start reads both files in full."""
    found = dict.fromkeys((schema.DATABASE, schema.VECTORS), 0)
    for name in found:
        with (folder / name).open("rb") as file:
            while block := file.read(1 << 20):
                found[name] = zlib.crc32(block, found[name])
    return found


def read_manifest(folder: Path) -> Manifest | None:
    with suppress(ApplianceError):
        return load(folder / MANIFEST, Manifest, "")
    return None


def intact_manifest(folder: Path) -> Manifest | None:
    """None if any file of the snapshot is missing or damaged."""
    manifest = read_manifest(folder)
    with suppress(OSError):
        return manifest if manifest and manifest.checksums == checksums(folder) else None
    return None
