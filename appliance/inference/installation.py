"""The record of what a models folder holds, and the check of its files against that record."""

import hashlib
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, ValidationError

from appliance.errors import ApplianceError
from appliance.settings.models import NO_RERANKER, ModelsSettings

Role = Literal["language_model", "embedder", "reranker"]
ROLES: tuple[Role, ...] = get_args(Role)
RECORD = "installed.json"
GGUF = "model.gguf"
REMEDY = "Run `appliance models fetch`."


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class FileRecord(BaseModel, frozen=True):
    sha256: str
    size: int
    modified_ns: int

    @classmethod
    def of(cls, path: Path) -> "FileRecord":
        status = path.stat()
        return cls(sha256=sha256(path), size=status.st_size, modified_ns=status.st_mtime_ns)

    def matches(self, path: Path, *, thorough: bool) -> bool:
        """Unless `thorough`, a file untouched since it was hashed is not read again."""
        if not path.is_file() or (status := path.stat()).st_size != self.size:
            return False
        # In whole seconds, which is all that archives and images keep.
        untouched = status.st_mtime_ns // 10**9 == self.modified_ns // 10**9
        return (untouched and not thorough) or sha256(path) == self.sha256


class Part(BaseModel, frozen=True):
    """One prepared model, in a subfolder that never changes once it is written."""

    source: str
    from_path: bool = False
    licence: str
    # Of the source weights and their delta: prepared files differ between library versions.
    checksum: str
    tuned_from: str | None = None  # The source weights' own checksum, if a delta was added.
    folder: str
    files: dict[str, FileRecord]
    reference: list[float]  # Outputs for fixed inputs, on the CPU that prepared it.

    def damaged(self, models: Path, *, thorough: bool) -> list[Path]:
        paths = {models / self.folder / name: record for name, record in self.files.items()}
        return [path for path, it in paths.items() if not it.matches(path, thorough=thorough)]


class Installation(BaseModel, frozen=True):
    profile: str
    parts: dict[Role, Part]


def read_installation(models: Path) -> Installation | None:
    path = models / RECORD
    if not path.exists():
        return None
    try:
        return Installation.model_validate_json(path.read_bytes())
    except ValidationError:
        raise ApplianceError(f"{path} is damaged. Delete it. {REMEDY}") from None


def roles_in_use(settings: ModelsSettings) -> list[Role]:
    """The models that have to be on this machine."""
    unused = {
        "reranker": settings.reranker == NO_RERANKER,
        "language_model": settings.server_url is not None,
    }
    return [role for role in ROLES if not unused.get(role)]
