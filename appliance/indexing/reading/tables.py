"""What a table's rows say: each one with the headers of its columns."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from appliance.indexing.reading.blocks import (
    Block,
    Cell,
    Paragraph,
    Row,
    Table,
    filled,
    paragraphs_in,
)
from appliance.indexing.reading.fields import fact_named, is_header_field
from appliance.spanish.markers import find_marker, is_closed
from appliance.spanish.text import fold

_VALUE = re.compile(r"[$\d][\d.,:/% -]*(?: \w+){0,2}")
_STEP_COLUMN = re.compile(r"\b(?:pasos?|etapa|secuencia)\b")
_ACTIVITY_COLUMN = re.compile(r"\b(?:actividad|actividades|accion|acciones|tarea)\b")
_ORDER_COLUMN = re.compile(r"^(?:no\.?|num\.?|numero|n°|#|orden)$|responsable|quien")
_PAIR_HEADERS = {"campo", "dato", "atributo", "elemento", "concepto", "valor", "detalle"}
# A longer cell is prose laid out in a table, and is quoted a sentence at a time.
_LONGEST_CELL = 450


@dataclass(frozen=True, slots=True)
class Record:
    """A row."""

    source: Paragraph
    """Its text is the row as it is quoted."""
    step: bool = False
    heading: str = ""
    body: tuple[Block, ...] = ()
    """The prose or the nested tables of its cells, which lie under `heading`."""


@dataclass(frozen=True, slots=True)
class Band:
    """A title across the whole table, which names the rows below it."""

    source: Paragraph
    caption: bool
    """It is above the headers, so it names the whole table."""


def as_blocks(table: Table) -> list[Block] | None:
    """The contents of a table that only lays out text or header fields; None for one of data."""
    rows = [cells for row in table.rows if (cells := filled(row))]
    if all(len(cells) == 1 for cells in rows):
        return [block for cells in rows for block in cells[0].blocks]
    labels = [[fact_named(cell.text[:60]) for cell in cells] for cells in rows]
    dated = {"version", "effective", "expires"}
    if len(rows) == 2 and len(rows[0]) == len(rows[1]) and not any(labels[1]):
        known = [fact for fact in labels[0] if fact]
        titled = fold(rows[0][0].text) == "titulo"
        if titled or (len(known) > max(1, len(labels[0]) / 2) and dated & set(known)):
            return [_pair(label, value) for label, value in zip(*rows, strict=True)]
    if (
        any(fact in dated for fact in labels[0])
        and len(rows) > 2
        and not any(r[0] for r in labels[1:])
    ):
        return None
    named = sum(any(facts[:-1]) for facts in labels)
    inline = sum(is_header_field(p.text) for p in paragraphs_in([table])) if len(rows) < 8 else 0
    colons = all(len(cells) == 1 or cells[0].text.endswith(":") for cells in rows)
    facts = {fact for row in labels for fact in row[:-1]}
    if (
        len(rows) > 1
        and not colons
        and inline < 2
        and not (named > 1 and facts & {*dated, "issued"})
    ):
        return None
    if all(fold(cell.text) in _PAIR_HEADERS for cell in rows[0]):
        del rows[0]
    seen: set[Cell] = set()
    blocks: list[Block] = []
    for cells in rows:
        blocks += _pairs(deque(cell for cell in cells if cell not in seen))
        seen.update(cells)
    return blocks


def _pairs(cells: deque[Cell]) -> Iterator[Block]:
    plain_pair = len(cells) == 2 and len(cells[0].text) < 60 and ": " not in cells[0].text
    while cells:
        cell = cells.popleft()
        label = plain_pair or cell.text.endswith(":") or fact_named(cell.text[:60])
        if label and cells and not is_header_field(cells[0].text):
            yield _pair(cell, cells.popleft())
        elif _is_labelled_box(cell):
            yield _paragraph(cell.text, [cell])
        else:
            yield from cell.blocks


def _is_labelled_box(cell: Cell) -> bool:
    """A label with its value on the line below, as in a form."""
    lines = [block.text for block in cell.blocks if isinstance(block, Paragraph)]
    return (
        1 < len(lines) == len(cell.blocks)
        and len(cell.text) < 80
        and not find_marker(lines[-1])
        and [line.endswith(":") for line in lines] == [*[False] * (len(lines) - 2), True, False]
    )


def _pair(label: Cell, value: Cell) -> Paragraph:
    return _paragraph(f"{label.text.rstrip(': ')}: {_flat(value)}", [label, value])


def read_rows(table: Table, inherited: dict[int, list[str]]) -> Iterator[Record | Band | Block]:
    """`inherited` holds earlier headers by width, for a table that resumes without them."""
    rows: list[Row] = []
    for row in filter(filled, table.rows):
        # Uneven rules cut a row in two, and one part holds nothing of its own.
        if rows and set(filled(rows[-1])) <= set(row):
            rows.pop()
        if not rows or not set(filled(row)) <= set(rows[-1]):
            rows.append(row)
    headers: list[str] | None = None
    step: bool | None = None
    place = 0
    while place < len(rows):
        row, cells = rows[place], filled(rows[place])
        place += 1
        spans = len(cells) == 1 and (
            headers is None or row.count(cells[0]) > 1 or (cells[0].bold and row[0] is cells[0])
        )
        if spans:
            text = cells[0].text
            if len(text) < 140 and not text.endswith("."):
                yield Band(_paragraph(text.rstrip(": ") or text, cells), caption=headers is None)
            else:
                yield from cells[0].blocks
            continue
        if headers is None:
            if table.headed or _names_columns(row, rows[place:]):
                headers, used = _headers(row, rows[place:])
                inherited[len(row)] = headers
                place += used
                continue
            numbered = cells[0].text.isdigit() and int(cells[0].text[:9]) > 1
            headers = inherited.get(len(row), []) if numbered else []
        if [cell.text.rstrip(":") for cell in row] != headers:
            step = _names_steps(headers) if step is None else step
            yield _record(row, headers, step)


def _names_columns(row: Row, below: Sequence[Row]) -> bool:
    cells = filled(row)
    if not below or any(len(cell.text) > 120 for cell in cells):
        return False
    if all(cell.bold for cell in cells) and not cells[0].text.isdigit():
        return True
    if cells[0].bold and all(other[0].bold for other in below) and len(cells) == 2:
        return False
    return not any(
        (_VALUE.fullmatch(cell.text) and not re.fullmatch(r"20\d\d", cell.text))
        or (cell.text.endswith(".") and cell.text.count(" ") > 2)
        for cell in cells[: 1 if len(cells) > 2 else 2]
    )


def _headers(row: Row, below: Sequence[Row]) -> tuple[list[str], int]:
    """Each column's header, and how many of the rows below it took: headers may have two tiers."""
    upper = [cell.text.rstrip(":") for cell in row]
    if len(below) < 2 or len(below[0]) != len(row):
        return upper, 0
    lower = [cell.text.rstrip(":") for cell in below[0]]
    # A header over several columns is merged, repeated or, in a CSV file, followed by blanks.
    spread: list[str] = []
    for text in upper:
        spread.append(text or "".join(spread[-1:]))
    split = any(
        a and a == b and c and d and c != d
        for (a, b), (c, d) in zip(pairwise(spread), pairwise(lower), strict=True)
    )
    shared = any(a is b and a.blocks for a, b in zip(row, below[0], strict=True))
    labels = all(cell.bold for cell in below[0]) or not any(map(str.isdigit, "".join(lower)))
    if not (split and (shared or labels)):
        return upper, 0
    return [", ".join(dict.fromkeys(filter(None, n))) for n in zip(spread, lower, strict=True)], 1


def _names_steps(headers: Sequence[str]) -> bool:
    folded = [fold(header) for header in headers]
    return any(map(_STEP_COLUMN.search, folded)) or (
        any(map(_ACTIVITY_COLUMN.search, folded)) and any(map(_ORDER_COLUMN.search, folded))
    )


def _record(row: Row, headers: Sequence[str], step: bool) -> Record:
    columns: dict[Cell, list[str]] = {}
    for place, cell in enumerate(row):
        if cell.blocks:
            columns.setdefault(cell, []).extend(headers[place : place + 1])
    parts: list[tuple[str, str]] = []
    body: list[Block] = []
    for cell, names in columns.items():
        label = " / ".join(dict.fromkeys(filter(None, names)))
        first = cell.blocks[0]
        titled = len(cell.blocks) > 1 and isinstance(first, Paragraph) and _is_title(first)
        nested = any(isinstance(block, Table) for block in cell.blocks)
        long = len(cell.text) > _LONGEST_CELL or (
            titled and len(columns) == 2 and _opens_in_capitals(cell)
        )
        if nested or (long and not step):
            body += cell.blocks[1:] if titled else cell.blocks
            if titled and isinstance(first, Paragraph):
                parts.append((label, first.text))
        else:
            parts.append((label, _flat(cell).rstrip(": ") or cell.text))
    if len(parts) == 2 and not headers and not body:
        parts = [(parts[0][1], parts[1][1])]
    text = " · ".join(f"{label}: {value}" if label else value for label, value in parts)
    names = [
        f"{label.capitalize()} {value}".strip() if value.isdigit() else value
        for label, value in parts
    ]
    return Record(_paragraph(text, list(columns)), step, ". ".join(names[:2]), tuple(body))


def _opens_in_capitals(cell: Cell) -> bool:
    return next(paragraphs_in(cell.blocks)).text[:12].isupper()


def _is_title(paragraph: Paragraph) -> bool:
    return (paragraph.bold or paragraph.text.isupper()) and len(paragraph.text) < 200


def _flat(cell: Cell) -> str:
    """A cell's paragraphs on one line, kept apart by punctuation."""
    pieces: list[str] = []
    for paragraph in paragraphs_in(cell.blocks):
        ending = "".join(pieces[-4:])
        marker = find_marker(paragraph.text)
        part = paragraph.text[marker.length :] if marker and not marker.label else paragraph.text
        joint = (
            " "
            if is_closed(ending) or ending.endswith(",") or (part[0].islower() and not marker)
            else "; "
        )
        if joint == "; " and not marker and part.endswith("."):
            joint = ". "
        pieces += [joint, part] if pieces else [part]
    return "".join(pieces)


def _paragraph(text: str, cells: Sequence[Cell]) -> Paragraph:
    # A merged cell may have begun on an earlier page than its row.
    first = max((next(paragraphs_in(cell.blocks)) for cell in cells), key=lambda p: p.page or 0)
    return replace(first, text=text, level=None, bold=False, turns=())
