"""Where a named model comes from: a path on this machine, or the hub."""

import hashlib
import re
from pathlib import Path

from appliance.errors import ApplianceError
from appliance.inference.installation import sha256

HUB_NAME = re.compile(r"\w[\w.-]*/(?!.*\.gguf$)\w[\w.-]*|\w[\w.-]*/\w[\w./-]*/[\w.-]+\.gguf")


class RefusedError(ApplianceError):
    """The hub was reached, and will not give this model."""

    def __init__(self, name: str, status: int) -> None:
        super().__init__(
            f"The hub refused {name} ({status}). Check the name, or choose another profile."
        )
        self.name = name
        self.status = status


def local_path(name: str, root: Path) -> Path | None:
    path = root / Path(name).expanduser()
    return path if path.exists() else None


def stamp(path: Path) -> str:
    """Changes when a local model is replaced, and is quick to work out."""
    states = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in _files(path)]
    return repr(states)


def weights_checksum(path: Path) -> str:
    """The SHA-256 of the weights file, as the hub shows it; of the checksums, if they are split."""
    for suffix in (".gguf", ".safetensors", ".bin"):
        if sums := [sha256(file) for file in _files(path) if file.suffix == suffix]:
            return sums[0] if len(sums) == 1 else hashlib.sha256("".join(sums).encode()).hexdigest()
    raise ApplianceError(f"{path} holds no weights. Name a GGUF file or a model's folder.")


def _files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    return sorted(file for file in (*path.glob("*"), *path.glob("[0-9]*_*/*")) if file.is_file())
