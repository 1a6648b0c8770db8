"""Tables on a page, found from the lines that rule them."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, product
from typing import NamedTuple

from appliance.indexing.reading.page_layout import (
    Part,
    PrintedCell,
    PrintedTable,
    Word,
    group_lines,
)

# Rules nearer than this, in points, touch or are the same rule.
_NEAR = 3
# No row or column is thinner: a double rule or a strip of shading made it.
_SLIVER = 6
# A page with more is a drawing.
_MOST_RULES = 1000


class Rule(NamedTuple):
    """A horizontal rule is `at` a height and runs along x; a vertical one, the reverse."""

    at: float
    start: float
    end: float

    def covers(self, point: float) -> bool:
        return self.start - _NEAR <= point <= self.end + _NEAR


@dataclass(slots=True)
class _Grid:
    across: list[Rule]
    down: list[Rule]

    def edges(self) -> tuple[list[float], list[float]]:
        """Rules' ends count too: a table may have no outer frame, or be cut by the page."""
        xs = [min(r.start for r in self.across), max(r.end for r in self.across)]
        ys = [min(r.start for r in self.down), max(r.end for r in self.down)]
        return _distinct([*xs, *(r.at for r in self.down)]), _distinct(
            [*ys, *(r.at for r in self.across)]
        )


def lay_out(
    words: Sequence[Word], across: Iterable[Rule], down: Iterable[Rule], page: int, ocr: bool
) -> list[Part]:
    """A page's lines and ruled tables, from the top."""
    across, down = _merged(across), _merged(down)
    grids = _grids(across, down) if len(across) + len(down) < _MOST_RULES else []
    loose, tables = list(words), list[PrintedTable]()
    # Smallest first, so that a nested table is there for its cell to take.
    for grid in sorted(grids, key=lambda grid: max(r.end - r.start for r in grid.across)):
        xs, ys = grid.edges()
        cells = _cells(grid, xs, ys)
        # Where columns or rows are not ruled, they are found later from the text.
        if len(xs) < 3 or not cells or _hides_rows(xs, ys, loose):
            continue
        _split_unruled(cells, xs, ys, loose)
        inside: dict[PrintedCell | None, list[Word]] = {}
        for word in loose:
            x, y = (word.left + word.right) / 2, (word.top + word.bottom) / 2
            cell = cells.get((bisect_right(ys, y) - 1, bisect_right(xs, x) - 1))
            inside.setdefault(cell, []).append(word)
        loose = inside.pop(None, [])
        for cell, held in inside.items():
            assert cell
            columns = [column for (_, column), other in cells.items() if other is cell]
            left = min(word.left for word in held)
            padding = min(left - xs[min(columns)], 8)
            for line in group_lines(held, page, ocr):
                line.margin, line.limit = left, xs[max(columns) + 1] - padding
                cell.parts.append(line)
        for table in tables[:]:
            x, y = (table.edges[0] + table.edges[-1]) / 2, (table.top + table.bottom) / 2
            if cell := cells.get((bisect_right(ys, y) - 1, bisect_right(xs, x) - 1)):
                cell.parts = sorted([*cell.parts, table], key=lambda part: part.top)
                tables.remove(table)
        rows = [[cells[r, c] for c in range(len(xs) - 1)] for r in range(len(ys) - 1)]
        if any(cell.parts for cell in cells.values()):
            tables.append(PrintedTable(rows, xs, ys[0], ys[-1], page))
    parts: list[Part] = [*group_lines(loose, page, ocr), *tables]
    return sorted(parts, key=lambda part: part.top)


def _hides_rows(xs: Sequence[float], ys: Sequence[float], words: Sequence[Word]) -> bool:
    """Whether all below the header is one ruled row, though several lines of it open a row."""
    if len(ys) > 3:
        return False
    held = [
        w for w in words if ys[-2] < (w.top + w.bottom) / 2 < ys[-1] and xs[0] < w.right < xs[-1]
    ]
    lines = group_lines(held, 0, False)
    return (
        sum(
            line.left < xs[1] < line.right and not line.text[0].islower() and ": " not in line.text
            for line in lines
        )
        > 2
    )


def _split_unruled(
    cells: dict[tuple[int, int], PrintedCell],
    xs: Sequence[float],
    ys: Sequence[float],
    words: Sequence[Word],
) -> None:
    """Some styles rule only some rows: text that keeps to the columns is not a merged cell."""
    for row, (top, bottom) in enumerate(pairwise(ys)):
        for _, group in groupby(range(len(xs) - 1), key=lambda column: cells[row, column]):
            columns = list(group)
            if len(columns) < 2:
                continue
            left, right = xs[columns[0]], xs[columns[-1] + 1]
            held = [
                w for w in words if top < (w.top + w.bottom) / 2 < bottom and left < w.right < right
            ]
            spans = {
                (bisect_right(xs, piece[0].left + 1), bisect_right(xs, piece[-1].right - 1))
                for line in group_lines(held, 0, False)
                for piece in line.pieces(0.8)
            }
            if len(spans) > 1 and all(start == end for start, end in spans):
                cells.update({(row, column): PrintedCell([]) for column in columns})


def _distinct(values: Iterable[float], gap: float = _SLIVER) -> list[float]:
    kept: list[float] = []
    for value in sorted(values):
        if not kept or value - kept[-1] > gap:
            kept.append(value)
    return kept


def _merged(rules: Iterable[Rule]) -> list[Rule]:
    """Whole rules, from the pieces that are drawn for each cell."""
    pieces = list(rules)
    places = _distinct((rule.at for rule in pieces), _NEAR)
    merged: list[Rule] = []
    for rule in sorted(r._replace(at=places[bisect_right(places, r.at) - 1]) for r in pieces):
        if merged and merged[-1].at == rule.at and merged[-1].covers(rule.start):
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, rule.end))
        else:
            merged.append(rule)
    return [rule for rule in merged if rule.end - rule.start > 2 * _NEAR]


def _grids(across: Sequence[Rule], down: Sequence[Rule]) -> list[_Grid]:
    """Each set of rules that touch one another."""
    grids: list[_Grid] = []
    for upright in down:
        met = {rule for rule in across if rule.covers(upright.at) and upright.covers(rule.at)}
        touched = [grid for grid in grids if not met.isdisjoint(grid.across)]
        if met:
            grids = [grid for grid in grids if grid not in touched]
            rules = sorted(met.union(*(grid.across for grid in touched)))
            grids.append(_Grid(rules, [upright, *(rule for grid in touched for rule in grid.down)]))
    return [part for grid in grids for part in _unnested(grid)]


def _unnested(grid: _Grid) -> list[_Grid]:
    """A nested table cut by the page touches its cell's top or bottom, but never its sides."""
    left, right = min(r.start for r in grid.across), max(r.end for r in grid.across)
    inner = [r for r in grid.across if r.start > left + _NEAR and r.end < right - _NEAR]
    sides = [
        upright
        for upright in grid.down
        if any(r.covers(upright.at) and upright.covers(r.at) for r in inner)
    ]
    nested = [
        part
        for part in (_grids(inner, sides) if inner else [])
        # Its sides end with it, whereas a table's own columns run through its rows.
        if not any(
            r.covers(upright.at) and upright.start + _NEAR < r.at < upright.end - _NEAR
            for r, upright in product(set(grid.across) - set(inner), part.down)
        )
        and any(
            abs(r.at - part.edges()[0][0]) > _NEAR and left + _NEAR < r.at < right - _NEAR
            for r in set(grid.down) - set(part.down)
        )
    ]
    outer = _Grid(
        [rule for rule in grid.across if not any(rule in part.across for part in nested)],
        [rule for rule in grid.down if not any(rule in part.down for part in nested)],
    )
    return [outer, *nested] if outer.across and outer.down else [grid]


def _cells(
    grid: _Grid, xs: Sequence[float], ys: Sequence[float]
) -> dict[tuple[int, int], PrintedCell]:
    """The cell at each row and column. Places with no rule between them share one."""

    def ruled(rules: Sequence[Rule], at: float, point: float) -> bool:
        return any(
            0 <= rule.at - at <= _SLIVER and rule.start <= point <= rule.end for rule in rules
        )

    cells: dict[tuple[int, int], PrintedCell] = {}
    for (row, (top, bottom)), (column, (left, right)) in product(
        enumerate(pairwise(ys)), enumerate(pairwise(xs))
    ):
        if column and not ruled(grid.down, left, (top + bottom) / 2):
            cells[row, column] = cells[row, column - 1]
        elif row and not ruled(grid.across, top, (left + right) / 2):
            cells[row, column] = cells[row - 1, column]
        else:
            cells[row, column] = PrintedCell([])
    return cells
