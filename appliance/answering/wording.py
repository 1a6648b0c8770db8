"""Words a reply in formal Spanish, from table values and verbatim sentences."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby, pairwise
from pathlib import Path

from appliance.answering.findings import Finding
from appliance.knowledge.passages import IMPLICIT_DOMAIN, Passage
from appliance.knowledge.processes import Process
from appliance.knowledge.view import View
from appliance.spanish.sayings import Sayings
from appliance.spanish.text import words

say = Sayings(Path(__file__).with_name("wording.toml"))
_ARTICLES = {noun: article for article, nouns in say.texts["articles"].items() for noun in nouns}
_MOST_SUBJECTS = 20
_LONGEST_TITLE, _LONGEST_HEADING = 100, 40


def subjects(view: View) -> str:
    """What the site covers: its domains, and the documents that none claims."""
    names: list[str] = []
    for domain in view.snapshot.domains.values():
        if domain.id == IMPLICIT_DOMAIN and not domain.examples:
            titles = (view.sources[key].title for key in domain.documents if key in view.sources)
            names += sorted({_shortened(title, _LONGEST_TITLE) for title in titles})
        else:
            names.append(domain.name)
    most = _MOST_SUBJECTS if len("".join(names[:_MOST_SUBJECTS])) < 600 else 6
    if len(names) > most:
        names[most - 1 :] = [say("more_subjects", count=len(names) - most + 1)]
    return "; ".join(names[:-1]) + " y " * (len(names) > 1) + "".join(names[-1:])


def answer(findings: Sequence[Finding], view: View) -> str:
    conflict = any(finding.conflict for finding in findings)
    blocks = [say("conflict")] if conflict else []
    if rows := table_rows(findings):
        loaded = datetime.fromisoformat(view.snapshot.meta["built_at"])
        heading = say("table_dated", date=f"{loaded:%d/%m/%Y}") if conflict else say("table")
        lines = [heading, *(f"{row.name} — {facts(row, view)}" for row in rows)]
        blocks.append("\n".join(filter(None, [*lines, view.snapshot.table_notice])))
    by_source: dict[int, dict[int, Passage]] = {}
    for finding in findings:
        for passage in finding.passages:
            by_source.setdefault(passage.source.id, {})[passage.position] = passage
    blocks += [_quotation([*passages.values()], conflict) for passages in by_source.values()]
    blocks += [
        say("no_source_for", ask=finding.ask.query.ask.strip("¿? ").removeprefix("y "))
        for finding in findings
        if not finding.answered
    ]
    return "\n\n".join(blocks)


def table_rows(findings: Sequence[Finding]) -> list[Process]:
    """Each process once, with every column that any part asked for."""
    rows: dict[str, Process] = {}
    for row in (row for finding in findings if finding.facts for row in finding.facts.rows):
        earlier = rows[row.id].facts if row.id in rows else {}
        rows[row.id] = Process(row.id, row.name, {**earlier, **row.facts}, row.documents, row.row)
    return [*rows.values()]


def facts(row: Process, view: View) -> str:
    labels = view.snapshot.table.labels
    return " · ".join(
        f"{say.texts['columns'].get(key) or labels[key].replace('_', ' ').capitalize()}: {value}"
        for key, value in row.facts.items()
    )


def _quotation(passages: list[Passage], conflict: bool) -> str:
    best = passages[0]
    source = best.source
    title = _shortened(source.title, _LONGEST_TITLE)
    article = _ARTICLES.get("".join(words(title)[:1]))
    document = f"{article} {title}" if article else say("untyped_document", title=title)
    notes = [
        say("version", version=source.version) if source.version else "",
        f"{source.dated:%d/%m/%Y}" if source.dated else say("undated") if conflict else "",
        say("scanned") if any(passage.sentence.ocr for passage in passages) else "",
    ]
    lines = [say("according_to", document=", ".join(filter(None, (document, *notes))))]
    # The best sentence's section comes first; within a section the document's order holds.
    order = list(dict.fromkeys(passage.sentence.headings for passage in passages))
    passages = sorted(passages, key=lambda p: (order.index(p.sentence.headings), p.position))
    for headings, section in groupby(passages, lambda passage: passage.sentence.headings):
        # A sentence can be true of its own section alone: "Tarjeta de débito", "Transitorios".
        if headings:
            lines.append(f"[{_shortened(headings[-1], _LONGEST_HEADING)}]")
        for _, block in groupby(section, lambda passage: passage.sentence.block):
            lines.append(_paragraph([*block]))
    return "\n".join([*lines, source.notice] if source.notice else lines)


def _paragraph(passages: list[Passage]) -> str:
    text = passages[0].sentence.text
    for before, passage in pairwise(passages):
        text += (
            " " if passage.position == before.position + 1 else " […] "
        ) + passage.sentence.text
    marker = text.split(" ", 1)[0]
    numbered = marker[0].isdigit() or marker.endswith((".", ")", "-")) or passages[0].sentence.step
    return f"• {text}" if passages[0].sentence.kind == "item" and not numbered else text


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most].rsplit(" ", 1)[0] + "…"
