"""A stretch of a document laid out for reading, with the cited sentences marked."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from appliance.knowledge.passages import Passage, Source
from appliance.knowledge.view import View
from appliance.web.pages.prose import Cells, cells, labels_of

# Sentences at a time: a whole policy, yet little enough of a long law for an old PC to lay out.
STRETCH = 300


@dataclass(frozen=True, slots=True)
class Piece:
    """A paragraph, an item or a table, with the headings and the page that start at it."""

    passages: list[Passage]
    headings: list[tuple[int, str]]
    """Each with its depth."""
    page: int | None
    rows: list[Cells]
    """One for each passage of a table."""

    @property
    def bulleted(self) -> bool:
        first = self.passages[0].sentence
        marker = first.text.split(" ", 1)[0]
        return first.kind == "item" and not (marker[0].isdigit() or marker[-1] in ".)-")


@dataclass(frozen=True, slots=True)
class Excerpt:
    source: Source
    pieces: list[Piece]
    marked: frozenset[int]
    focus: int | None
    page: int | None
    """Of the sentence in focus."""
    changed: bool
    """A cited sentence is no longer in the document."""
    earlier: int | None
    later: int | None
    """Where the neighbouring stretches start."""

    @property
    def scanned(self) -> bool:
        return any(passage.sentence.ocr for piece in self.pieces for passage in piece.passages)


def mark_of(position: int, text: str) -> str:
    """Names a sentence in a link. The checksum keeps an old link from marking another one."""
    return f"{position}-{_checksum(text)}"


def excerpt(
    view: View, source: Source, marks: Sequence[str], at: int | None, start: int | None
) -> Excerpt:
    found = _find(view, source, marks)
    focus = found[0] if found else at
    if start is None:
        centred = (focus or 0) - STRETCH // 2
        start = max(0, min(centred, source.sentences - STRETCH))
    passages = view.passages(source.id, start, start + STRETCH)
    return Excerpt(
        source,
        _pieces(passages),
        frozenset(found),
        focus,
        page=next((p.sentence.page for p in passages if p.position == focus), None),
        changed=len(found) < len(marks),
        earlier=max(0, start - STRETCH) if start else None,
        later=start + STRETCH if start + STRETCH < source.sentences else None,
    )


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def _find(view: View, source: Source, marks: Sequence[str]) -> list[int]:
    """Where the marked sentences are now, which after an edit may not be where they were."""
    wanted = [(int(position), check) for position, check in (m.split("-") for m in marks)]
    if not wanted:
        return []
    near = view.passages(source.id, min(wanted)[0], max(wanted)[0] + 1)
    checks = {p.position: _checksum(p.sentence.text) for p in near}
    if any(checks.get(position) != check for position, check in wanted):
        checks = {p.position: _checksum(p.sentence.text) for p in view.passages(source.id)}
    found = []
    for position, check in wanted:
        if same := [place for place, other in checks.items() if other == check]:
            found.append(min(same, key=lambda place: abs(place - position)))
    return found


def _pieces(passages: list[Passage]) -> list[Piece]:
    pieces = []
    above: tuple[str, ...] = ()
    page = None
    for (table, _), run in groupby(passages, _piece_key):
        members = [*run]
        first = members[0].sentence
        headings = [
            (depth, heading)
            for depth, heading in enumerate(first.headings)
            if first.headings[: depth + 1] != above[: depth + 1]
        ]
        rows = [cells(member.sentence.text) for member in members] if table else []
        pieces.append(Piece(members, headings, first.page if first.page != page else None, rows))
        above, page = first.headings, first.page
    return pieces


def _piece_key(passage: Passage) -> tuple[list[str], int | None]:
    sentence = passage.sentence
    columns = labels_of(cells(sentence.text)) if sentence.kind == "row" else []
    return columns, sentence.group if columns else sentence.block
