"""One run of `appliance index`, top to bottom."""

import shutil
import sqlite3
import time
import zlib
from collections.abc import Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import ValidationError

from appliance.errors import ApplianceError
from appliance.indexing.cache import CACHE
from appliance.indexing.corpus import File, list_corpus
from appliance.indexing.holdings import Holdings, gather
from appliance.indexing.ledger import Ledger, read_ledger, write_ledger
from appliance.indexing.library import Library, Progress
from appliance.indexing.lock import only_run
from appliance.indexing.plan import Plan
from appliance.indexing.pruning import prune, prune_snapshots
from appliance.indexing.succession import settle
from appliance.indexing.summary import comebacks, differences, status_of
from appliance.indexing.withdrawing import follow_withdrawals
from appliance.inference.installed import Models
from appliance.knowledge.manifest import Manifest, intact_manifest
from appliance.knowledge.pointer import Pointer, Published, read_pointer, write_pointer
from appliance.knowledge.report import Failure, Remark, Report, last_report, save_report
from appliance.knowledge.storage import private_folder
from appliance.knowledge.withdrawals import read_withdrawals
from appliance.settings.domains import load_domains
from appliance.settings.site import Site
from appliance.spanish.vocabulary import Vocabulary

QUESTIONS = "config/questions.jsonl"


def index(
    site: Site,
    models: Models,
    *,
    allow_deletions: bool = False,
    settle_seconds: float = 0,
    progress: Progress = lambda stage, done, total: None,
) -> Report:
    """Raises ApplianceError when nothing was published.

    A caller that has not just written the corpus itself gives `settle_seconds`.
    """

    def attempt() -> Report:
        with closing(Library(site, models)) as library:
            return _run(site, models, library, allow_deletions, settle_seconds, progress)

    with only_run(site.data):
        try:
            try:
                report = attempt()
            except (sqlite3.DatabaseError, zlib.error, ValidationError) as error:
                if isinstance(error, sqlite3.OperationalError):
                    raise
                shutil.rmtree(site.data / CACHE)  # It is damaged, and all of it can be made again.
                report = attempt()
        except (ApplianceError, OSError, sqlite3.OperationalError) as error:
            raise _failed(site, error) from None
        return _with_questions(site, models, report)


def _run(
    site: Site,
    models: Models,
    library: Library,
    allow_deletions: bool,
    settle_seconds: float,
    progress: Progress,
) -> Report:
    started, data, today = time.monotonic(), site.data, site.today()
    domains, vocabulary = load_domains(site.config), Vocabulary(site.config)
    before = read_ledger(data)
    files, warnings = list_corpus(site.corpus, before, site.settings.indexing, settle_seconds)
    if not allow_deletions:
        _refuse_great_loss(site, before, files)
    pointer, manifest = _serving(data)
    if pointer and not manifest:
        text = "The snapshot was damaged, and has been rebuilt. Check the disk."
        warnings.append(Remark(path=f"data/snapshots/{pointer.current.name}", text=text))
    embedded = manifest.embedded if manifest else frozenset()
    holdings = gather(files, before, library, embedded, today, progress)
    if not (holdings.versions or holdings.table or domains or (allow_deletions and pointer)):
        raise _nothing_to_publish(site, holdings)
    _refuse_unlimited_folders(site, holdings)
    terms, ambiguities = settle(holdings.versions)
    plan = Plan(terms, holdings.table, domains, vocabulary, models.checksums["embedder"])

    if pointer and manifest and manifest.inputs == plan.inputs and not pointer.current.moved:
        following = pointer
    else:
        following, manifest = _build(site, plan, pointer, manifest, library, models, progress)
    # These two come before the switch, so that no snapshot is ever ahead of them.
    warnings += follow_withdrawals(data, holdings.ledger, before)
    if holdings.ledger != before:
        write_ledger(data, holdings.ledger)
    if following != pointer:
        write_pointer(data, following)

    warnings += (*holdings.warnings, *ambiguities, *manifest.warnings)
    try:
        prune(data, following, holdings.ledger, library)
    except (OSError, sqlite3.OperationalError) as error:
        warnings.append(Remark(path="data", text=f"Old files stay: {error}. Check the disk."))
    withdrawn = read_withdrawals(data).paths
    documents = tuple(status_of(term, today, withdrawn) for term in terms)
    with suppress(ApplianceError):
        warnings += comebacks(last_report(data), documents)
    added, changed, removed = differences(before, holdings.ledger)
    return Report(
        finished_at=datetime.now(UTC),
        outcome="unchanged" if following == pointer else "published",
        snapshot=following.current.name,
        seconds=round(time.monotonic() - started, 2),
        documents=documents,
        processes=len(plan.table.processes),
        added=added,
        changed=changed,
        removed=removed,
        parsed=library.parsed,
        embedded=library.cache.embedded,
        skipped=tuple(holdings.skipped),
        warnings=tuple(warnings),
    )


def _serving(data: Path) -> tuple[Pointer | None, Manifest | None]:
    """The manifest is None if the snapshot is damaged."""
    pointer = None
    with suppress(ApplianceError):
        pointer = read_pointer(data)
    return pointer, intact_manifest(pointer.current.folder(data)) if pointer else None


def _refuse_great_loss(site: Site, before: Ledger, files: Sequence[File]) -> None:
    had = sum(bool(entry.versions) for entry in before.entries.values())
    left = sum(bool(file.original or file.path in before.entries) for file in files)
    if 2 * left < had:
        raise ApplianceError(
            f"{site.corpus} had {had} files and now has {left}, so nothing was published. "
            "Check that the share is mounted; if they were meant to go, add --allow-deletions."
        )


def _refuse_unlimited_folders(site: Site, holdings: Holdings) -> None:
    """Renaming a folder that is limited to some groups must not open it to all."""
    if site.settings.access.folders:
        from appliance.access.folders import check_limits  # Slow to import.

        check_limits(site.settings.access, (version.path for version in holdings.versions))


def _nothing_to_publish(site: Site, holdings: Holdings) -> ApplianceError:
    causes = [f"{skipped.path}: {skipped.cause}" for skipped in holdings.skipped]
    if len(causes) > 5:
        causes[4:] = [f"{len(causes) - 4} more files were skipped."]
    detail = " ".join(causes) or "Put your policies there."
    return ApplianceError(f"{site.corpus} holds no readable document. {detail}")


def _build(
    site: Site,
    plan: Plan,
    pointer: Pointer | None,
    manifest: Manifest | None,
    library: Library,
    models: Models,
    progress: Progress,
) -> tuple[Pointer, Manifest]:
    """The next snapshot, in a folder that nothing points to yet."""
    from appliance.indexing.build import build  # With scipy, which a quiet night never loads.

    prune_snapshots(site.data, pointer)  # A killed run may have left one unfinished.
    previous = pointer and (pointer.current if manifest else pointer.previous)
    reusable = previous and manifest and manifest.recipe == plan.recipe
    earlier = previous.folder(site.data) if previous and reusable else None
    new = Published(name=datetime.now(UTC).strftime("%Y%m%dT%H%M%S%f"))
    folder = private_folder(new.folder(site.data))
    try:
        built = build(folder, plan, earlier, library, models, progress, site.settings.bank.timezone)
    except BaseException:
        shutil.rmtree(folder)
        raise
    return Pointer(current=new, previous=previous), built


def _failed(site: Site, error: Exception) -> ApplianceError:
    """Also leaves the cause in the last report, for whoever watches that."""
    if not isinstance(error, ApplianceError):
        error = ApplianceError(
            f"Nothing was published: {error}. Free space in {site.data} or check its owner, "
            "then run `appliance index` again."
        )
    with suppress(ApplianceError, OSError):
        if report := last_report(site.data):
            failure = Failure(at=datetime.now(UTC), cause=str(error))
            save_report(site.data, report.model_copy(update={"failure": failure}))
    return error


def _with_questions(site: Site, models: Models, report: Report) -> Report:
    """Runs after the switch, so that nothing here can hold back a policy."""
    report = _saved(site, report)
    if report.outcome != "published" or not (site.root / QUESTIONS).exists():
        return report
    from appliance.indexing.questions import changed_answers

    pointer = read_pointer(site.data)
    assert pointer
    try:
        changes = changed_answers(site, models, site.root / QUESTIONS, pointer)
    except (ApplianceError, OSError) as error:
        return _saved(site, _warned(report, QUESTIONS, f"They were not asked. {error}"))
    return _saved(site, report.model_copy(update={"questions": tuple(changes)}))


def _saved(site: Site, report: Report) -> Report:
    try:
        save_report(site.data, report)
    except OSError as error:
        return _warned(report, "data", f"This report was not saved: {error}. Check the disk.")
    return report


def _warned(report: Report, path: str, text: str) -> Report:
    return report.model_copy(update={"warnings": (*report.warnings, Remark(path=path, text=text))})
