"""Withdrawing a document from every snapshot, and undoing that."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from filelock import FileLock

from appliance.errors import ApplianceError, NotFoundError
from appliance.indexing.corpus import TABLES, corpus_path, original_name
from appliance.indexing.ledger import Entry, Ledger, read_ledger
from appliance.indexing.lock import own_data
from appliance.knowledge.report import Remark
from appliance.knowledge.storage import store
from appliance.knowledge.withdrawals import WITHDRAWN, Withdrawal, Withdrawals, read_withdrawals
from appliance.settings.site import Site
from appliance.spanish.text import fold


def withdraw(site: Site, name: str) -> Withdrawal:
    """It does not wait for a run in progress."""
    with _editing(site.data) as entries:
        ledger = read_ledger(site.data)
        path = _resolve(site, name, ledger.entries, "in the corpus", unindexed=True)
        originals = frozenset(ledger.entries.get(path, Entry()).originals)
        with suppress(OSError):  # It may have been renamed since the last run.
            if (site.corpus / path).is_file():
                originals |= {original_name(site.corpus / path)}
        new = _with_copies(
            Withdrawal(path=path, at=datetime.now(UTC), originals=originals), ledger, ledger
        )
        entries[:] = [*(entry for entry in entries if entry.path != path), new]
    return new


def restore(site: Site, name: str) -> str:
    with _editing(site.data) as entries:
        paths = {path for entry in entries for path in entry.paths}
        path = _resolve(site, name, paths, "withdrawn", unindexed=False)
        entries[:] = [entry for entry in entries if path not in entry.paths]
    return path


def follow_withdrawals(data: Path, ledger: Ledger, before: Ledger) -> list[Remark]:
    """Extend each to the file's new names, and point out those whose file has been replaced."""
    with _editing(data) as entries:
        entries[:] = [_with_copies(entry, ledger, before) for entry in entries]
    text = "It has changed since it was withdrawn, and stays so until `appliance withdraw --undo`."
    return [
        Remark(path=path, text=text)
        for entry in entries
        for path in sorted(entry.paths & ledger.entries.keys())
        if entry.originals and ledger.entries[path].originals - entry.originals
    ]


def _with_copies(entry: Withdrawal, ledger: Ledger, before: Ledger) -> Withdrawal:
    # What it held at the last run counts too, so that an edit and then a rename does not free it.
    known = entry.originals.union(
        *(before.entries[path].originals for path in entry.paths & before.entries.keys())
    )
    table = entry.path.lower() in TABLES
    copies = {
        path
        for path, held in ledger.entries.items()
        if any(version.original in known for version in held.versions)
        or (table and path.lower() in TABLES)
    }
    return entry.model_copy(update={"copies": (entry.copies | copies) - {entry.path}})


@contextmanager
def _editing(data: Path) -> Iterator[list[Withdrawal]]:
    with FileLock(own_data(data) / "withdrawn.lock", mode=0o600):
        before = read_withdrawals(data).entries
        entries = list(before)
        yield entries
        if tuple(entries) != before:
            store(data / WITHDRAWN, Withdrawals(entries=tuple(entries)))


def _resolve(site: Site, name: str, paths: Collection[str], state: str, *, unindexed: bool) -> str:
    """By its path from the corpus, the site or here; else by a name that only one file has."""
    for start in (site.corpus, site.root, Path.cwd()):
        location = Path(os.path.normpath(start / name))
        for corpus, file in ((site.corpus, location), (site.corpus.resolve(), location.resolve())):
            if file.is_relative_to(corpus):
                path = corpus_path(file.relative_to(corpus))
                if path in paths or (unindexed and file.is_file()):
                    return path
    found = sorted(
        path
        for path in paths
        if fold(name) in map(fold, (path, PurePosixPath(path).name, PurePosixPath(path).stem))
    )
    if len(found) > 1:
        raise ApplianceError(f"{name} could be {' or '.join(found)}. Give its whole path.")
    if not found:
        raise NotFoundError(f"No file named {name} is {state}. Give its path under corpus/.")
    return found[0]
