"""Turns what a specialist found into the sources and related sections of a reply."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from appliance.answering import wording
from appliance.answering.findings import Finding
from appliance.knowledge.passages import Passage
from appliance.knowledge.processes import Process
from appliance.knowledge.view import View
from appliance.turn.reply import Citation, Related

_MOST_RELATED = 3


def citations(findings: Sequence[Finding], view: View) -> tuple[Citation, ...]:
    chance = min((f.facts.probability for f in findings if f.facts), default=0.0)
    rows = [_row(row, chance, view) for row in wording.table_rows(findings)]
    passages = {
        p.id: _passage(p, min(f.probability, f.rivals.get(p.id, 1.0)))
        for f in findings
        for p in f.passages
    }
    return tuple(sorted([*rows, *passages.values()], key=lambda citation: -citation.score))


def related(findings: Sequence[Finding]) -> tuple[Related, ...]:
    sections: dict[tuple[int, tuple[str, ...]], Related] = {}
    for finding in findings:
        ranked = finding.judgement.candidates if finding.judgement else []
        for p in (*(c.passage for c in ranked), *(hit.passage for hit in finding.ask.hits[:8])):
            source, sentence = p.source, p.sentence
            sections.setdefault(
                (source.id, sentence.headings),
                Related(
                    source.name, source.path, source.title,
                    sentence.section, sentence.page, p.position,
                ),
            )  # fmt: skip
    return tuple(sections.values())[:_MOST_RELATED]


def _passage(passage: Passage, probability: float) -> Citation:
    source, sentence = passage.source, passage.sentence
    return Citation(
        source=source.name,
        content=sentence.text,
        score=round(probability, 3),
        path=source.path,
        title=source.title,
        section=sentence.section or None,
        page=sentence.page,
        version=source.version,
        date=source.dated.isoformat() if source.dated else None,
        ocr=sentence.ocr,
        notice=source.notice,
        position=passage.position,
    )


def _row(row: Process, probability: float, view: View) -> Citation:
    """Cites the row, under the name of the process's policy when it has one."""
    table = view.snapshot.meta["table"]
    documents = sorted(view.snapshot.domains[row.id].documents & view.sources.keys())
    policy = max((view.sources[key] for key in documents), key=lambda s: s.sentences, default=None)
    return Citation(
        source=policy.name if policy else PurePosixPath(table).stem,
        content=f"{wording.say('process')}: {row.name} · {wording.facts(row, view)}",
        score=round(probability, 3),
        path=table,
        title=wording.say("table_title") + (f" · {policy.title}" if policy else ""),
        section=wording.say("row", row=row.row),
        notice=view.snapshot.table_notice,
    )
