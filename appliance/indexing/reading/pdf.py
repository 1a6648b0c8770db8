"""PDF files, with a text layer or scanned."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import pypdfium2 as pdfium

from appliance.errors import ApplianceError
from appliance.indexing.reading.aligned_tables import with_aligned_tables
from appliance.indexing.reading.blocks import Block, Cell, Content, Paragraph, Table
from appliance.indexing.reading.furniture import strip_running
from appliance.indexing.reading.page_layout import (
    Part,
    PrintedCell,
    PrintedLine,
    PrintedTable,
    in_reading_order,
)
from appliance.indexing.reading.pdf_page import PageMarks, read_marks
from appliance.indexing.reading.ruled_tables import lay_out
from appliance.indexing.reading.wrapping import Line, join_lines
from appliance.inference.ocr import OcrMissingError
from appliance.spanish.markers import find_marker, is_closed, is_division

# A scan may carry a stamped line or two of real text.
_FEWEST_WORDS = 25
_MARGIN_SHARE = 0.17


def read(path: Path) -> Content:
    try:
        document = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise ApplianceError("It is encrypted. Save a copy with no password.") from None
        raise
    warnings: list[str] = []
    pages: list[list[Part]] = []
    heights: list[float] = []
    scanned: set[int] = set()
    with document:
        for number, page in enumerate(document, 1):
            marks = _marks(page, number, warnings)
            parts = lay_out(marks.words, marks.across, marks.down, number, marks.ocr)
            pages.append([part for part in parts if any(map(str.isalnum, part.text))])
            heights.append(marks.height)
            if marks.ocr:
                scanned.add(number)
            page.close()

    def describe(part: Part) -> tuple[str, Hashable] | None:
        height = heights[part.page - 1]
        if part.top < _MARGIN_SHARE * height:
            # A scan's lines wander. Elsewhere the height tells a title from a header like it.
            return part.text, "top" if part.page in scanned else round(part.top / 10)
        return (part.text, "bottom") if part.bottom > (1 - _MARGIN_SHARE) * height else None

    bodies, removed = strip_running(pages, describe)
    margins = [block for part in removed for block in _margin_blocks(part)]
    return Content(
        _blocks(list(with_aligned_tables(list(_ordered(bodies))))), margins, len(pages), warnings
    )


def _marks(page: Any, number: int, warnings: list[str]) -> PageMarks:
    marks = read_marks(page)
    outlined = not marks.words and marks.drawn > 50
    if not outlined and (len(marks.words) >= _FEWEST_WORDS or marks.pictured < 0.25):
        return marks
    from appliance.indexing.reading.scans import read_scan

    try:
        scan = read_scan(page)
    except OcrMissingError as error:
        if not marks.words:
            raise ApplianceError(f"Page {number} is a scan. {error}") from None
        warnings.append(f"The picture on page {number} was not read. {error}")
        return marks
    if not scan.words and not marks.words:
        warnings.append(f"Page {number} is a picture with no legible text. Check its scan.")
    if len(scan.words) <= 2 * len(marks.words):
        return marks
    if scan.doubtful:
        warnings.append(f"OCR was unsure of page {number}. Check its figures, or use the original.")
    return scan


def _margin_blocks(part: Part) -> list[Block]:
    if isinstance(part, PrintedTable):
        return _blocks([part])
    return [_paragraph(PrintedLine(words, part.page, part.ocr)) for words in part.pieces(2)]


def _ordered(pages: Sequence[Sequence[Part]]) -> Iterator[Part]:
    lines = [part for page in pages for part in page if isinstance(part, PrintedLine)]
    lefts, rights = sorted(line.left for line in lines), sorted(line.right for line in lines)
    # The usual edges of the text: a short page does not show its own.
    margin, limit = (lefts[len(lefts) // 50], rights[-1 - len(rights) // 12]) if lines else (0, 0)
    if len(lines) < 40:
        limit = max(limit, 400)
    for page in pages:
        yield from in_reading_order(page, margin, limit)


def _blocks(parts: Sequence[Part]) -> list[Block]:
    joined: list[Part] = []
    for part in parts:
        last = joined[-1] if joined else None
        if not (
            isinstance(part, PrintedTable)
            and isinstance(last, PrintedTable)
            and _resume(last, part)
        ):
            joined.append(part)
    leading = _leading([part for part in joined if isinstance(part, PrintedLine)])
    blocks: list[Block] = []
    for _, group in groupby(joined, key=type):
        run = list(group)
        blocks += [_table(part) for part in run if isinstance(part, PrintedTable)]
        lines = [part for part in run if isinstance(part, PrintedLine)]
        blocks += join_lines(
            _line(before, line, leading)
            for before, line in zip(lines[:1] + lines, lines, strict=False)
        )
    return blocks


def _leading(lines: Sequence[PrintedLine]) -> float:
    """The distance between the lines of a paragraph, as a multiple of their size."""
    steps = sorted(
        (line.bottom - before.bottom) / line.size
        for before, line in pairwise(lines)
        if line.words[0].text[0].islower()
        and line.bottom > before.bottom
        and line.size
        and not is_closed(before.text)
    )
    return steps[len(steps) // 2] if steps else 1.25


def _line(before: PrintedLine, line: PrintedLine, leading: float) -> Line:
    opening = line.words[0]
    room = before.limit - before.right
    spare = before.left - before.margin
    if abs(spare - room) < line.size and spare > line.size:
        # Centred. A large title's lines are broken for looks, not for lack of room.
        room = 0 if line.size >= 13 and not is_division(before.text) else room + spare
    wrapped = room < opening.right - opening.left + 1.5 * line.size
    step = line.bottom - before.bottom
    apart = line.page == before.page and step > (leading + 0.22) * line.size
    set_in = (line.left - line.margin) - spare > 0.8 * line.size
    hanging = find_marker(before.text) is not None
    return Line(
        _paragraph(line), wrapped, apart or (set_in and not hanging and is_closed(before.text))
    )


def _paragraph(line: PrintedLine) -> Paragraph:
    bold = all(word.bold for word in line.words if any(map(str.isalpha, word.text)))
    return Paragraph(
        line.text,
        bold=bold and any(word.bold for word in line.words),
        size=0 if line.ocr else line.size,
        indent=line.left - line.margin,
        page=line.page,
        ocr=line.ocr,
    )


def _table(table: PrintedTable) -> Table:
    printed = dict.fromkeys(cell for row in table.rows for cell in row)
    cells = {cell: Cell(tuple(_blocks(cell.parts))) for cell in printed}
    return Table(tuple(tuple(cells[cell] for cell in row) for row in table.rows))


def _resume(table: PrintedTable, rest: PrintedTable) -> bool:
    """Add `rest` to `table` if it is the same table on the next page."""
    if rest.page != table.page + 1:
        return False
    shift = rest.edges[0] - table.edges[0]
    if len(rest.edges) != len(table.edges) or any(
        abs(b - a - shift) > 12 for a, b in zip(table.edges, rest.edges, strict=True)
    ):
        return False
    rows = rest.rows
    for header in table.rows[:3]:
        if rows and list(map(_text, rows[0])) == list(map(_text, header)):
            rows = rows[1:]
    new_header = rows is rest.rows and len(set(rows[0])) > 1 and all(map(_is_bold, rows[0]))
    if new_header and not all(map(_is_bold, table.rows[-1])):
        return False
    if rows and _is_cut_row(table.rows[-1], rows[0]):
        for above, below in dict(zip(table.rows[-1], rows[0], strict=True)).items():
            above.parts += below.parts
            below.parts = []
        rows = rows[1:]
    elif rows and not rows[0][0].parts:
        # A cell merged down the rows goes on, empty, on the new page.
        empty = rows[0][0]
        rows = [[table.rows[-1][0] if cell is empty else cell for cell in row] for row in rows]
    table.rows += rows
    table.page = rest.page
    return True


def _is_cut_row(above: Sequence[PrintedCell], below: Sequence[PrintedCell]) -> bool:
    texts = [_text(cell) for cell in below]
    if any(
        text[:1].islower() and not _text(cell)[:1].islower()
        for text, cell in zip(texts, above, strict=True)
    ):
        return not all(texts) or texts[0][0].islower()
    if not texts[0] and sum(map(bool, texts)) == 1 and _is_bold(above[-1]):
        return True
    return not texts[0] and (
        sum(map(bool, texts)) == 1 and (len(texts) > 2 or len(above[-1].parts) > 1)
    )


def _text(cell: PrintedCell) -> str:
    return " ".join(part.text for part in cell.parts)


def _is_bold(cell: PrintedCell) -> bool:
    lines = [part for part in cell.parts if isinstance(part, PrintedLine)]
    return (
        bool(lines) and all(_paragraph(line).bold for line in lines) and not _text(cell).isdigit()
    )
