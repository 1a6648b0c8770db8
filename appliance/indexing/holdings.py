"""Works out what the next snapshot holds: today's files, and the versions kept in their place."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import PurePosixPath

from appliance.errors import ApplianceError
from appliance.indexing.corpus import TABLES, File
from appliance.indexing.ledger import Entry, Held, Ledger
from appliance.indexing.library import Library, Progress
from appliance.indexing.reading.files import title_from_name, with_sidecar
from appliance.indexing.versions import Version, later_of
from appliance.knowledge.documents import Document
from appliance.knowledge.report import Remark, Skipped


@dataclass
class Holdings:
    ledger: Ledger = field(default_factory=Ledger)
    versions: list[Version] = field(default_factory=list)
    table: Version | None = None
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[Remark] = field(default_factory=list)


def gather(
    files: Sequence[File],
    before: Ledger,
    library: Library,
    embedded: Collection[str],
    today: date,
    progress: Progress,
) -> Holdings:
    """New files are embedded as they come, unless their content is among `embedded`."""
    files = [library.take_in(file) for file in _with_one_table(files, before)]
    present = {file.path for file in files}
    # A renamed file takes its kept versions along.
    gone = {e.original: e for path, e in before.entries.items() if path not in present}
    gone.pop(None, None)
    table = next((e for path, e in before.entries.items() if _was_table(path, e, present)), None)
    total, done = sum(map(library.is_new, files)), 0
    holdings = Holdings()
    for file in files:
        new = library.is_new(file)
        entry = before.entries.get(file.path) or gone.get(file.original)
        entry = entry or (table if file.is_table else None) or Entry()
        versions = _versions(file, entry, library, today, holdings)
        if not file.is_table:
            holdings.versions += versions
        elif versions and not (holdings.table and versions[-1].held):
            holdings.table = versions[-1]
        held = tuple(
            Held(original=v.original, title=v.title, edition=v.edition, inherited=v.inherited)
            for v in versions
        )
        holdings.ledger.entries[file.path] = Entry(
            stamp=file.stamp, original=file.original, versions=held
        )
        if new:

            def advance(share: float, done: int = done) -> None:
                progress("Reading", done + share, total)

            if versions and not file.is_table and library.content(versions[-1]) not in embedded:
                library.embed(versions[-1], advance)
            advance(1)
            done += 1
    return holdings


def _was_table(path: str, entry: Entry, present: Collection[str]) -> bool:
    """Whether this is the process table, since saved in the other format."""
    return bool(entry.versions) and path not in present and path.lower() in TABLES


def _with_one_table(files: Sequence[File], before: Ledger) -> list[File]:
    """Of two process tables, the one already in use stays."""
    tables = [file.path for file in files if file.is_table]
    used = max(tables, key=lambda p: bool(before.entries.get(p, Entry()).versions), default=None)
    cause = f"There are two process tables, and {used} is the one in use. Remove either."
    return [file.failed(cause) if file.is_table and file.path != used else file for file in files]


def _versions(
    file: File, entry: Entry, library: Library, today: date, holdings: Holdings
) -> list[Version]:
    """What is served under this path, oldest first."""
    try:
        newest, warnings = _read(file, library)
    except ApplianceError as error:
        kept = _restored(file, entry.versions, library, holdings)
        holdings.skipped.append(Skipped(path=file.path, cause=str(error), last_good=bool(kept)))
        return [replace(version, held="last_good") for version in kept]
    holdings.warnings += (Remark(path=file.path, text=text) for text in warnings)
    chain = [_with_inheritance(newest, entry.versions)]
    if newest.start and newest.start > today:
        for earlier in reversed(_restored(file, entry.versions, library, holdings)):
            if _comes_before(earlier, chain[0], today):
                chain.insert(0, replace(earlier, held="until_successor"))
    return chain


def _with_inheritance(newest: Version, held: Sequence[Held]) -> Version:
    """A later version inherits what the last one replaced. A correction of that one does not."""
    if not held:
        return newest
    last = held[-1]
    follows = later_of(replace(newest, edition=last.edition), newest) is newest
    inherited = (*last.inherited, *(last.edition.replaces if follows else ()))
    return replace(newest, inherited=tuple(dict.fromkeys(inherited)))


def _comes_before(earlier: Version, successor: Version, today: date) -> bool:
    """Whether an overwritten version still has days to serve, or was merely corrected."""
    if successor.start is None or successor.start <= today:
        return False
    relabelled = earlier.edition.version != successor.edition.version
    if earlier.start and earlier.start > today:
        return earlier.start < successor.start and relabelled
    return relabelled or earlier.reading.wording != successor.reading.wording


def _read(file: File, library: Library) -> tuple[Version, tuple[str, ...]]:
    if file.original is None:
        raise ApplianceError(file.fault)
    reading = library.reading(file.original, file.is_table)
    if reading.fault:
        raise ApplianceError(reading.fault)
    title = reading.title or title_from_name(PurePosixPath(file.path))
    header = Document(title, (), reading.edition, reading.pages, reading.warnings)
    try:
        header = header if file.is_table else with_sidecar(header, file.location)
    except OSError as error:
        raise ApplianceError(
            f"Its sidecar file cannot be opened ({error.strerror}). Check its owner."
        ) from None
    return Version(file.path, file.original, header.title, header.edition, reading), header.warnings


def _restored(
    file: File, held: Sequence[Held], library: Library, holdings: Holdings
) -> list[Version]:
    versions = []
    for one in held:
        reading = library.reading(one.original, file.is_table)
        if not reading.fault:
            versions.append(
                Version(
                    file.path,
                    one.original,
                    one.title,
                    one.edition,
                    reading,
                    inherited=one.inherited,
                )
            )
        elif one.original != file.original:
            text = f"Its kept version can no longer be served. {reading.fault}"
            holdings.warnings.append(Remark(path=file.path, text=text))
    return versions
