"""Tables on a page whose columns nothing rules, found from how their text lines up."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from appliance.indexing.reading.page_layout import (
    Part,
    PrintedCell,
    PrintedLine,
    PrintedTable,
    Word,
)
from appliance.spanish.markers import find_marker, is_closed


class _CutLine(NamedTuple):
    line: PrintedLine
    columns: list[list[Word]]
    gap: float
    """The blank above it, as a multiple of its size."""


def with_aligned_tables(parts: Sequence[Part]) -> Iterator[Part]:
    """The same parts, with each run of lines that stand in columns made a table."""
    place = 0
    while place < len(parts):
        lines = list(_cut_lines(parts, place))
        rows = sum(bool(cut.columns[0]) and any(cut.columns[1:]) for cut in lines)
        if rows >= 3 or (rows == 2 and all(word.bold for word in lines[0].line.words)):
            yield _table(lines)
            place += len(lines)
        else:
            yield parts[place]
            place += 1


def _cut_lines(parts: Sequence[Part], start: int) -> Iterator[_CutLine]:
    """Lines from `start` on, each cut at the first one's columns, for as long as they fit."""
    first = parts[start]
    if not isinstance(first, PrintedLine) or len(heads := first.pieces(1.3)) < 2:
        return
    if find_marker(first.text):
        return
    # Justified text stretches every space alike, whereas columns lie well apart.
    if len(first.pieces(1.9)) < 2:
        return
    spans = [(head[0].left, head[-1].right) for head in heads]
    before = first
    for place in range(start, len(parts)):
        line = parts[place]
        if not isinstance(line, PrintedLine) or not line.size:
            return
        same_page = line is not first and line.page == before.page
        gap = (line.top - before.bottom) / line.size if same_page else 0
        columns: list[list[Word]] = [[] for _ in spans]
        for piece in line.pieces(0.8):
            left, right = piece[0].left, piece[-1].right
            under = [i for i, (a, b) in enumerate(spans) if left < b + 4 and a - 4 < right]
            if len(under) > 1:
                return
            nearest = min(range(len(spans)), key=lambda i: abs(sum(spans[i]) - left - right))
            columns[under[0] if under else nearest] += piece
        stacked = same_page and gap < 0.3 and not is_closed(line.text) and line.size == before.size
        wraps = gap < -0.25 or stacked or (gap < 0.5 and line.text[0].islower())
        if gap > 2.5 or not (any(columns[1:]) or wraps):
            return
        before = line
        yield _CutLine(line, columns, gap)


def _table(lines: Sequence[_CutLine]) -> PrintedTable:
    # Lines that overlap belong to cells centred on their row, whose first line may be in any.
    centred = any(cut.gap < -0.25 for cut in lines)
    rows: list[list[PrintedCell]] = []
    page = 0
    for line, columns, gap in lines:
        opens = bool(columns[0]) and any(columns[1:]) and not line.text[0].islower()
        if not rows or (gap > 0.3 or line.page != page if centred else opens):
            rows.append([PrintedCell([]) for _ in columns])
        for cell, words in zip(rows[-1], columns, strict=True):
            if words:
                cell.parts.append(PrintedLine(words, line.page, line.ocr))
        page = line.page
    first = lines[0].line
    edges = [*(head[0].left if head else first.left for head in lines[0].columns), first.limit]
    return PrintedTable(rows, edges, first.top, lines[-1].line.bottom, page)
