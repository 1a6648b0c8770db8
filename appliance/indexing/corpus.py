"""Lists the corpus folder, and tells what each file holds without reading it as a document."""

import os
import shutil
import stat
import time
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from appliance.errors import ApplianceError
from appliance.indexing.ledger import Entry, Ledger, Stamp
from appliance.indexing.reading.files import is_ignored, reader_of
from appliance.inference.installation import sha256
from appliance.knowledge.report import Remark
from appliance.knowledge.storage import flush, private_folder
from appliance.settings.indexing import IndexingSettings

TABLES = ("procesos.csv", "procesos.xlsx")
_COPYING = "It is still being copied. The next run will read it."


@dataclass(frozen=True, slots=True)
class File:
    path: str
    """Under the corpus folder."""
    location: Path
    stamp: Stamp | None = None
    original: str | None = None
    """Its content's hash and its extension: the name of its kept copy."""
    fault: str | None = None

    @property
    def is_table(self) -> bool:
        return self.path.lower() in TABLES

    def failed(self, cause: str) -> "File":
        return File(self.path, self.location, fault=cause)


def list_corpus(
    corpus: Path, ledger: Ledger, limits: IndexingSettings, settle_seconds: float
) -> tuple[list[File], list[Remark]]:
    files: list[File] = []
    warnings: list[Remark] = []
    for location, error in _walk(corpus, ()) if corpus.exists() else ():
        path = corpus_path(location.relative_to(corpus))
        if error:
            # What was in a folder that cannot be listed is unknown, not deleted.
            inside = [known for known in ledger.entries if known.startswith(f"{path}/")]
            files += [File(p, corpus / p, fault=_unopened(error)) for p in inside or [f"{path}/"]]
        elif not is_ignored(location):
            files.append(_stamped(File(path, location), ledger.entries.get(path, Entry()), limits))
        elif location.suffix == ".toml" and not os.path.lexists(location.with_suffix("")):
            text = "This sidecar file has no document. Name it after one, as in manual.pdf.toml."
            warnings.append(Remark(path=path, text=text))
    changes = [file.stamp[2] / 1e9 for file in files if file.stamp and not file.original]
    age = max(time.time() - max(changes, default=0), 0)  # A share's clock may be ahead.
    time.sleep(max(settle_seconds - age, 0))
    return [file if file.original or file.fault else _hashed(file) for file in files], warnings


def corpus_path(relative: Path) -> str:
    """One spelling for a name, whichever system wrote its accents."""
    text = os.fsencode(relative.as_posix()).decode(errors="backslashreplace")
    return unicodedata.normalize("NFC", text)


def original_name(location: Path) -> str:
    return sha256(location) + location.suffix.lower()


def keep(file: File, originals: Path) -> File:
    """Copy it aside. The copy is what is read, so the two can never differ."""
    assert file.original
    draft = private_folder(originals) / "draft"
    draft.touch(mode=0o600)
    try:
        source = file.location.open("rb")
    except OSError as error:
        return file.failed(_unopened(error))
    with source, draft.open("wb") as target:
        shutil.copyfileobj(source, target)
    if not file.original.startswith(sha256(draft)):
        return file.failed(_COPYING)
    flush(draft)
    draft.replace(originals / file.original)
    return file


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[tuple[Path, OSError | None]]:
    if (real := folder.resolve()) in above:
        return
    try:
        with os.scandir(folder) as listing:
            found = sorted((entry.name, entry.is_dir()) for entry in listing)
    except OSError as error:
        if not above:
            raise ApplianceError(f"{folder}: {_unopened(error)}") from None
        yield folder, error
        return
    for name, is_folder in found:
        if not is_folder:
            yield folder / name, None
        elif not name.startswith((".", "__MACOSX", "$RECYCLE", "lost+found")):
            yield from _walk(folder / name, (*above, real))


def _stamped(file: File, known: Entry, limits: IndexingSettings) -> File:
    try:
        status = file.location.stat()
        if not stat.S_ISREG(status.st_mode):
            return file.failed("It is not an ordinary file. Remove it.")
        reader_of(file.location)  # An unsupported file is refused before it is hashed.
    except OSError as error:
        return file.failed(_unopened(error))
    except ApplianceError as error:
        return file.failed(str(error))
    if status.st_size > limits.max_file_mb * 1e6:
        limit = f"{limits.max_file_mb:g} MB"
        return file.failed(f"It is over {limit}. Split it, or raise `indexing.max_file_mb`.")
    stamp = _stamp(status)
    return replace(file, stamp=stamp, original=known.original if stamp == known.stamp else None)


def _hashed(file: File) -> File:
    try:
        original = original_name(file.location)
        settled = _stamp(file.location.stat()) == file.stamp
    except OSError as error:
        return file.failed(_unopened(error))
    return replace(file, original=original) if settled else file.failed(_COPYING)


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _unopened(error: OSError) -> str:
    return f"It cannot be opened ({error.strerror}). Check its owner and the share."
