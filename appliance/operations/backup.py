"""One archive with all that a site cannot rebuild, taken while it serves."""

import hashlib
import re
import tarfile
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel

from appliance.access.principal import COMMAND_LINE
from appliance.errors import ApplianceError
from appliance.indexing.corpus import list_corpus
from appliance.indexing.ledger import read_ledger
from appliance.indexing.lock import only_run
from appliance.knowledge.pointer import POINTER, Pointer, read_pointer
from appliance.knowledge.schema import ORIGINALS, SNAPSHOTS
from appliance.operations.archives import Archive, files_under, scratch_folder, whole_or_nothing
from appliance.operations.last_backup import LAST_BACKUP, note_backup
from appliance.records import audit, keys
from appliance.records.copies import copy_database
from appliance.records.database import FILE, Records
from appliance.settings.site import Site

CONTENTS = "backup.json"
BACKUPS = "backups"
"""In `data`, when no other place is given."""
NAME = re.compile(r"appliance-\d{8}T\d{9}Z-(?P<site>[0-9a-f]{8})\.tar")
_LONGEST_NAME = 255


class Contents(BaseModel, frozen=True):
    """The archive's last member, so that one cut short has none."""

    release: str
    created_at: datetime
    head: str
    """The audit chain reaches at least this entry."""
    digest: str


def digest_of(checksums: dict[str, str]) -> str:
    return hashlib.sha256(ascii(sorted(checksums.items())).encode()).hexdigest()


def back_up(
    site: Site,
    destination: Path,
    report: Callable[[str], None],
    *,
    with_keys: bool = True,
    with_corpus: bool = True,
) -> Path:
    """`destination` is a folder, or the name of a new `.tar` file."""
    if not (site.data / FILE).exists():
        raise ApplianceError(f"There are no records in {site.data} to back up. Check --site.")
    if any(destination.resolve().is_relative_to(p.resolve()) for p in (site.corpus, site.config)):
        raise ApplianceError("A backup cannot be kept in corpus or config. Choose another folder.")
    # The index is kept out, so that its ledger, originals and snapshot are of one run.
    with only_run(site.data), closing(Records(site.data)) as records:
        started = datetime.now(UTC)
        with records.reading() as db:
            mark = keys.keys_of(db).fingerprint[:8]
        name = f"appliance-{f'{started:%Y%m%dT%H%M%S%f}'[:-3]}Z-{mark}.tar"
        path = destination if destination.suffix == ".tar" else destination / name
        if path.exists():
            raise ApplianceError(f"{path} exists. Choose another name.")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for killed in path.parent.glob(f".appliance-*-{mark}.tar.draft"):
            killed.unlink()
        with records.writing() as db:
            audit.record(db, COMMAND_LINE, "backup", path.name, {"keys": with_keys})
            head = str(audit.head(db))
        with whole_or_nothing(path) as file, tarfile.open(fileobj=file, mode="w") as tar:
            archive = Archive(tar)
            _add_records(archive, site.data)
            _add_index(archive, site.data)
            archive.add_folder("config", site.config)
            if with_keys:
                archive.add_folder(f"data/{keys.FOLDER}", site.data / keys.FOLDER)
            for document in _documents(site, report) if with_corpus else ():
                archive.add_file(document.relative_to(site.root).as_posix(), document)
            digest = digest_of(archive.checksums)
            contents = Contents(
                release=version("appliance"), created_at=started, head=head, digest=digest
            )
            archive.add_bytes(CONTENTS, contents.model_dump_json().encode())
        note_backup(site.data, started, path)
    return path


def prune(newest: Path, keep: int) -> list[Path]:
    """Deletes all but the last `keep` backups of that site. Another site's are left."""
    if not (match := NAME.fullmatch(newest.name)):
        return []
    earlier = [path for path in backups_in(newest.parent)[match["site"]] if path != newest]
    surplus = earlier[: max(len(earlier) - keep + 1, 0)]
    for path in surplus:
        path.unlink()
    return surplus


def backups_in(folder: Path) -> dict[str, list[Path]]:
    """Each site's, oldest first."""
    found: dict[str, list[Path]] = {}
    for path in sorted(folder.iterdir()):
        if match := NAME.fullmatch(path.name):
            found.setdefault(match["site"], []).append(path)
    return found


def _add_records(archive: Archive, data: Path) -> None:
    # On the site's own disk: the database is locked meanwhile, and the destination may be slow.
    with scratch_folder(data) as scratch:
        copy_database(data / FILE, scratch / FILE)
        archive.add_file(f"data/{FILE}", scratch / FILE)


def _add_index(archive: Archive, data: Path) -> None:
    for path in sorted(data.glob("*.json")):
        if path.name != LAST_BACKUP:
            archive.add_file(f"data/{path.name}", path)
    archive.add_folder(f"data/{ORIGINALS}", data / ORIGINALS)
    # It can be rebuilt, but with it a standby answers at once.
    if (pointer := read_pointer(data)) and any(files_under(folder := pointer.current.folder(data))):
        archive.add_folder(f"data/{SNAPSHOTS}/{folder.name}", folder)
        alone = Pointer(current=pointer.current).model_dump_json()
        archive.add_bytes(f"data/{SNAPSHOTS}/{POINTER}", alone.encode())


def _documents(site: Site, report: Callable[[str], None]) -> Iterator[Path]:
    """The corpus as the index sees it, with the sidecar files."""
    files, _ = list_corpus(site.corpus, read_ledger(site.data), site.settings.indexing, 0)
    for file in files:
        if file.fault:
            report(f"Left out corpus/{file.path}: {file.fault}")
            continue
        yield file.location
        sidecar = file.location.with_name(f"{file.location.name}.toml")
        if len(bytes(Path(sidecar.name))) <= _LONGEST_NAME and sidecar.is_file():
            yield sidecar
