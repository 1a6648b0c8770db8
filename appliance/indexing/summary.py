"""The parts of a run's report that describe documents, and the report as text."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date

from appliance.indexing.ledger import Ledger
from appliance.indexing.succession import Term
from appliance.knowledge.passages import NEVER
from appliance.knowledge.report import DocumentStatus, Remark, Report, Status


def status_of(term: Term, today: date, withdrawn: Collection[str]) -> DocumentStatus:
    source = term.source()
    status: Status = "in_force"
    if source.path in withdrawn:
        status = "withdrawn"
    elif source.last_day and source.last_day < max(today, source.first_day or today):
        status = "replaced" if term.replaced_by else "expired"
    elif not source.in_force(today):
        status = "future"
    return DocumentStatus(
        path=source.path,
        title=source.title,
        version=source.version,
        dated=source.dated,
        first_day=source.first_day,
        last_day=None if source.last_day == NEVER else source.last_day,
        status=status,
        replaced_by=term.replaced_by,
        held=term.version.held,
        sentences=source.sentences,
        pages=term.version.reading.pages,
    )


def comebacks(last: Report | None, documents: Sequence[DocumentStatus]) -> Iterator[Remark]:
    """Replaced documents that are in force again, as when their successor is deleted."""
    was = {(d.path, d.version, d.dated): d for d in (last.documents if last else ())}
    for now in documents:
        old = was.get((now.path, now.version, now.dated))
        if old and (old.status, now.status) == ("replaced", "in_force"):
            text = f"{old.replaced_by} no longer replaces it, so it is quoted again."
            yield Remark(path=now.path, text=f"{text} Remove it if it is obsolete.")


def differences(before: Ledger, after: Ledger) -> tuple[tuple[str, ...], ...]:
    """The paths added, changed and removed. A rename is one of each of the first and last."""
    old, new = (
        {path: entry.versions[-1] for path, entry in ledger.entries.items() if entry.versions}
        for ledger in (before, after)
    )
    return (
        tuple(path for path in new if path not in old),
        tuple(path for path in new if path in old and new[path] != old[path]),
        tuple(path for path in old if path not in new),
    )


def summary_lines(report: Report) -> Iterator[str]:
    statuses = Counter(document.status.replace("_", " ") for document in report.documents)
    counts = [f"{statuses.pop('in force', 0)} documents in force"]
    counts += [f"{count} {status}" for status, count in statuses.items()]
    counts += [f"{report.processes} processes"] * bool(report.processes)
    if report.outcome == "unchanged":
        yield f"No change: {', '.join(counts)}."
    else:
        added, changed, removed = map(len, (report.added, report.changed, report.removed))
        yield f"Published {report.snapshot}: {', '.join(counts)}."
        yield f"Files: {added} added, {changed} changed, {removed} removed."
        yield from filter(None, (_news(document, report) for document in report.documents))
    for skipped in report.skipped:
        kept = " Its last good version stays in use." if skipped.last_good else ""
        yield f"Skipped {skipped.path}: {skipped.cause}{kept}"
    yield from (f"Warning, {warning.path}: {warning.text}" for warning in report.warnings)
    for change in report.questions:
        verdict = "right" if change.is_right else "NOT RIGHT"
        yield f"Question {change.id} changed, and is {verdict}: {change.question}"
        for label, answer in (("old", change.old), ("new", change.new)):
            if answer is not None:
                yield f"  {label}: {' '.join(answer.split())}"


def _news(document: DocumentStatus, report: Report) -> str | None:
    """Why a document that this run touched is not quoted today."""
    touched = {*report.added, *report.changed}
    if touched.isdisjoint({document.path, document.replaced_by}):
        return None
    reasons = {
        "future": f"takes effect on {document.first_day}",
        "expired": f"expired on {document.last_day}",
        "replaced": f"is replaced by {document.replaced_by}",
    }
    reason = reasons.get(document.status)
    return reason and f"Not quoted today: {document.path} {reason}."
