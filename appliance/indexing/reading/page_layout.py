"""Words on a page, put in reading order: lines, columns and tables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple


class Word(NamedTuple):
    """In points from the page's top left corner."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    bold: bool


@dataclass(slots=True)
class PrintedLine:
    words: list[Word]
    page: int
    ocr: bool
    margin: float = 0
    """The left edge of its column or cell."""
    limit: float = 0
    """The right edge."""

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @property
    def top(self) -> float:
        return self.words[-1].top

    @property
    def bottom(self) -> float:
        return self.words[-1].bottom

    @property
    def size(self) -> float:
        return max(self.words, key=lambda word: len(word.text)).size

    def pieces(self, gap: float) -> list[list[Word]]:
        """Its words, cut wherever more than `gap` times their size lies between two."""
        pieces = [[self.words[0]]]
        for before, word in pairwise(self.words):
            if word.left - before.right > gap * word.size:
                pieces.append([])
            pieces[-1].append(word)
        return pieces


@dataclass(slots=True, eq=False)
class PrintedCell:
    parts: list["Part"]


@dataclass(slots=True)
class PrintedTable:
    rows: list[list[PrintedCell]]
    edges: list[float]
    """Of its columns, from left to right."""
    top: float
    bottom: float
    page: int

    @property
    def text(self) -> str:
        cells = dict.fromkeys(cell for row in self.rows for cell in row)
        return " ".join(part.text for cell in cells for part in cell.parts)


Part = PrintedLine | PrintedTable


def group_lines(words: Sequence[Word], page: int, ocr: bool) -> list[PrintedLine]:
    rows: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.top + word.bottom):
        if rows and _level_with(rows[-1][0], word):
            rows[-1].append(word)
        else:
            rows.append([word])
    return [PrintedLine(sorted(row, key=lambda word: word.left), page, ocr) for row in rows]


def _level_with(a: Word, b: Word) -> bool:
    overlap = min(a.bottom, b.bottom) - max(a.top, b.top)
    return overlap > 0.5 * min(a.bottom - a.top, b.bottom - b.top)


def in_reading_order(parts: Sequence[Part], margin: float, limit: float) -> list[Part]:
    """Parts sorted from the top, with text in columns read one column after the other."""
    lines = [part for part in parts if isinstance(part, PrintedLine)]
    for line in lines:
        line.margin, line.limit = margin, limit
    starts = Counter(round(piece[0].left) for line in lines for piece in line.pieces(1))
    width = limit - margin
    gutters = [
        start - 4
        for start, times in starts.most_common(8)
        if times > 2 and 0.25 * width < start - margin < 0.75 * width
    ]
    for gutter in gutters:
        ordered: list[Part] = []
        found = False
        for crosses, group in groupby(parts, key=lambda part: _crosses(part, gutter)):
            band = list(group)
            sides = None if crosses else _columns(band, gutter, width)
            found = found or bool(sides)
            for side in sides or ():
                edges = [(p.left, p.right) for p in side if isinstance(p, PrintedLine)]
                ordered += in_reading_order(side, min(edges)[0], max(e[1] for e in edges))
            ordered += [] if sides else band
        if found:
            return ordered
    return list(parts)


def _crosses(part: Part, gutter: float) -> bool:
    if isinstance(part, PrintedTable):
        return part.edges[0] < gutter - 4 and gutter + 4 < part.edges[-1]
    return any(piece[0].left < gutter < piece[-1].right for piece in part.pieces(0.7))


def _columns(band: Sequence[Part], gutter: float, width: float) -> list[list[Part]] | None:
    """The two sides of a gutter, if both are running text and not the columns of a table."""
    sides = []
    for on_left in (True, False):
        printed = [part for part in band if isinstance(part, PrintedLine)]
        words = [word for line in printed for word in line.words if (word.left < gutter) == on_left]
        if not words:
            return None
        lines = group_lines(words, printed[0].page, printed[0].ocr)
        full = [
            line
            for line in lines
            if line.pieces(3)[-1][-1].right - line.pieces(3)[-1][0].left > 0.22 * width
        ]
        wraps = sum(line.text[0].islower() for line in lines)
        if 2 * len(full) < len(lines) or len(lines) < 2 or 6 * wraps < len(lines):
            return None
        # One wide space in justified text is not a gutter.
        if not on_left and sum(abs(line.left - gutter - 4) < 2 for line in lines) < 3:
            return None
        tables = [
            p for p in band if isinstance(p, PrintedTable) and (p.edges[0] < gutter - 20) == on_left
        ]
        side: list[Part] = [*lines, *tables]
        sides.append(sorted(side, key=lambda part: part.top))
    return sides
