"""Writing the tar archives of backups and bundles. They are not compressed: most is dense."""

import hashlib
import io
import os
import shutil
import tarfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from appliance.knowledge.storage import flush


class Archive:
    """Holds plain files only: a link is stored as what it points to."""

    def __init__(self, tar: tarfile.TarFile, mode: int = 0o600) -> None:
        self.checksums: dict[str, str] = {}
        self._tar = tar
        self._mode = mode

    def add_file(self, name: str, path: Path, mode: int | None = None) -> None:
        with path.open("rb") as file:
            self._add(name, file, os.fstat(file.fileno()).st_mtime_ns // 10**9, mode)

    def add_folder(self, name: str, folder: Path) -> None:
        for path in files_under(folder):
            self.add_file(f"{name}/{path.relative_to(folder).as_posix()}", path)

    def add_bytes(self, name: str, content: bytes, mode: int | None = None) -> None:
        self._add(name, io.BytesIO(content), int(time.time()), mode)

    def _add(self, name: str, file: BinaryIO, modified: int, mode: int | None) -> None:
        member = tarfile.TarInfo(name)
        member.size, member.mtime, member.mode = file.seek(0, 2), modified, mode or self._mode
        file.seek(0)
        self._tar.addfile(member, source := _Hashing(file))
        self.checksums[name] = source.hash.hexdigest()


class _Hashing:
    """The checksum is of the very bytes that are stored, even if the file changes meanwhile."""

    def __init__(self, file: BinaryIO) -> None:
        self.hash = hashlib.sha256()
        self._file = file

    def read(self, size: int = -1, /) -> bytes:
        self.hash.update(chunk := self._file.read(size))
        return chunk


def files_under(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Through links, but never round a loop of them."""
    if folder.is_dir() and (real := folder.resolve()) not in above:
        for path in sorted(folder.iterdir()):
            yield from [path] if path.is_file() else files_under(path, (*above, real))


@contextmanager
def scratch_folder(data: Path) -> Iterator[Path]:
    """Hold the index's lock. The name is fixed, so a killed run's copy of the records goes too."""
    shutil.rmtree(folder := data / ".scratch", ignore_errors=True)
    folder.mkdir(mode=0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


@contextmanager
def whole_or_nothing(path: Path, mode: int = 0o600) -> Iterator[io.BufferedRandom]:
    draft = path.with_name(f".{path.name}.draft")
    draft.unlink(missing_ok=True)
    draft.touch(mode=mode, exist_ok=False)
    try:
        with draft.open("r+b") as file:
            yield file
        flush(draft)
        draft.replace(path)
        flush(path.parent)
    finally:
        draft.unlink(missing_ok=True)
