"""Brings a backup back onto a site that has no records."""

import os
import shutil
import tarfile
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from pydantic import ValidationError

from appliance.access.principal import COMMAND_LINE
from appliance.errors import ApplianceError
from appliance.indexing.lock import only_run
from appliance.inference.installation import sha256
from appliance.knowledge.storage import flush, private_folder
from appliance.operations.archives import files_under, scratch_folder
from appliance.operations.backup import BACKUPS, CONTENTS, Contents, backups_in, digest_of
from appliance.records import audit, keys, outbox
from appliance.records.database import FILE, Records
from appliance.records.verification import BrokenChainError, parse_head, verify

_FOLDERS = ("data", "config", "corpus")


def restore(
    root: Path,
    source: Path,
    report: Callable[[str], None],
    *,
    keys_folder: Path | None = None,
    allow_broken_chain: bool = False,
) -> Contents:
    """Everything is unpacked and checked aside before any of it takes its place."""
    archive = _chosen(source)
    root.mkdir(parents=True, exist_ok=True)
    data = root / "data"
    with only_run(data), scratch_folder(data) as staged:
        if (data / FILE).exists():
            raise ApplianceError(
                f"{root} has records, and a restore never replaces them. "
                f"Stop the server and move {data} away, or choose another --site."
            )
        report(f"Checking {archive} ...")
        contents = _unpack(archive, staged)
        _supply_keys(staged / "data" / keys.FOLDER, keys_folder)
        with closing(Records(staged / "data")) as records:
            try:
                verify(records, parse_head(contents.head))
            except BrokenChainError as error:
                if not allow_broken_chain:
                    raise ApplianceError(
                        f"The backup's audit chain does not verify. {error} "
                        "To restore it all the same, give --allow-broken-chain."
                    ) from None
                report(str(error))
            with records.writing() as db:
                subject = archive.name.encode(errors="replace").decode()
                audit.append(db, COMMAND_LINE.id, COMMAND_LINE.user_id, "restore", subject, {})
        _put_in_place(staged, root, report)
    return contents


def _chosen(source: Path) -> Path:
    if not source.is_dir():
        return source
    found = backups_in(source)
    if len(found) != 1:
        raise ApplianceError(f"{source} holds backups of {len(found)} sites. Name one backup file.")
    return found.popitem()[1][-1]


def _unpack(archive: Path, staged: Path) -> Contents:
    damaged = ApplianceError(
        f"{archive} is damaged, or is no backup. Copy it again, or use another."
    )
    checksums = {}
    try:
        with tarfile.open(archive) as tar:
            for member in tar:
                parts = PurePosixPath(member.name).parts
                inside = len(parts) > 1 and parts[0] in _FOLDERS and ".." not in parts
                content = tar.extractfile(member) if member.isfile() else None
                if content is None or not (inside or member.name == CONTENTS):
                    raise damaged
                path = private_folder(staged.joinpath(*parts[:-1])) / parts[-1]
                path.touch(mode=0o600)
                with path.open("wb") as file:
                    shutil.copyfileobj(content, file)
                os.utime(path, (member.mtime, member.mtime))
                flush(path)
                if inside:
                    checksums[member.name] = sha256(path)
        contents = Contents.model_validate_json((staged / CONTENTS).read_bytes())
    except (tarfile.TarError, EOFError, FileNotFoundError, ValidationError):
        raise damaged from None
    if contents.digest != digest_of(checksums) or f"data/{FILE}" not in checksums:
        raise damaged
    return contents


def _supply_keys(staged: Path, given: Path | None) -> None:
    if given:
        for key in given.glob("*.key"):
            shutil.copyfile(key, target := private_folder(staged) / key.name)
            target.chmod(0o600)
            flush(target)
    if not staged.exists():
        raise ApplianceError(
            "This backup was taken without its keys. "
            "Name the folder that holds audit.key and seal.key with --keys."
        )


def _put_in_place(staged: Path, root: Path, report: Callable[[str], None]) -> None:
    """The records come last, so that a restore that is cut short can be run again."""
    data = root / "data"
    aside = data / f"before-restore-{datetime.now(UTC):%Y%m%dT%H%M%S%f}"
    # A journal left by other records would be applied to these.
    for old in sorted(data.glob("[!.]*")):
        if old.name != BACKUPS and old.suffix != ".lock" and "before-restore" not in old.name:
            shutil.move(old, private_folder(aside) / old.name)
    # The backup's settings win: they say who may read what.
    for old in sorted((root / "config").glob("*")):
        shutil.move(old, private_folder(aside / "config") / old.name)
    if aside.exists():
        report(f"What the site held in config and data is now in {aside}.")
    _move_contents(staged / "config", root / "config")
    if any(files_under(root / "corpus")):
        report(f"{root / 'corpus'} holds documents, and was left as it is.")
    else:
        _move_contents(staged / "corpus", root / "corpus")
    # The bank's systems may already have cases that the backup still shows as pending.
    outbox.pause(data)
    for new in sorted((staged / "data").iterdir(), key=lambda path: path.name == FILE):
        flush(data)
        new.replace(data / new.name)
    flush(data)


def _move_contents(source: Path, target: Path) -> None:
    """File by file, since `target` may be a mount point with empty folders in it."""
    target.mkdir(exist_ok=True)
    for path in list(files_under(source)):
        place = target / path.relative_to(source)
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, place)
