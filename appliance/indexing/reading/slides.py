"""PowerPoint decks: each visible slide is a section, and its number is its page."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from appliance.indexing.reading.blocks import BULLET, Block, Cell, Content, Paragraph, Table
from appliance.indexing.reading.numerals import write_numeral
from appliance.indexing.reading.wrapping import join_broken_lines
from appliance.spanish.markers import find_marker
from appliance.spanish.text import tidy

_MARGINS = (
    PP_PLACEHOLDER.FOOTER,
    PP_PLACEHOLDER.HEADER,
    PP_PLACEHOLDER.DATE,
    PP_PLACEHOLDER.SLIDE_NUMBER,
)
_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
_NUMBERING = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
}
_INDENT = 20
# Shapes whose tops are within this many EMU (a quarter of an inch) are read left to right.
_SAME_ROW = 228_600


def read(path: Path) -> Content:
    with path.open("rb") as file:
        slides = list(Presentation(file).slides)
    content = Content([], pages=len(slides))
    for page, slide in enumerate(slides, 1):
        if slide.element.get("show") in ("0", "false"):
            continue
        title = slide.shapes.title
        if title is not None and (text := tidy(title.text_frame.text)):
            content.blocks.append(Paragraph(text, level=1 if content.blocks else 0, page=page))
        for shape in _shapes(slide.shapes):
            role = shape.placeholder_format.type if shape.is_placeholder else None
            target = content.margins if role in _MARGINS else content.blocks
            if getattr(shape, "has_table", False):
                target.append(_table(shape.table, page))
            elif shape.has_text_frame and shape != title:
                target += _paragraphs(shape.text_frame, page, bulleted=role in _BULLETED)
            elif shape.element.tag.endswith("graphicFrame"):
                content.warnings.append(
                    f"Slide {page} has a chart or a diagram, which was not read. "
                    "Put what it says in text."
                )
    return content


def _shapes(shapes: Any) -> Iterator[Any]:
    for shape in sorted(shapes, key=lambda s: (round((s.top or 0) / _SAME_ROW), s.left or 0)):
        if shape.element.xpath("./*/p:cNvPr[@hidden='1']"):
            continue
        yield from _shapes(shape.shapes) if isinstance(shape, GroupShape) else [shape]


def _paragraphs(frame: Any, page: int, bulleted: bool = False) -> Iterator[Block]:
    counters: dict[int, int] = {}
    for paragraph in frame.paragraphs:
        lines = [line for line in map(tidy, paragraph.text.splitlines()) if line]
        if not lines:
            continue
        element, depth = paragraph._p, paragraph.level
        numbers = element.xpath("./a:pPr/a:buAutoNum")
        counters = {at: n for at, n in counters.items() if at < depth + bool(numbers)}
        if numbers:
            counters[depth] = counters.get(depth, int(numbers[0].get("startAt", 1)) - 1) + 1
            scheme = numbers[0].get("type", "")
            numeral = write_numeral(counters[depth], _NUMBERING.get(scheme[:7], "decimal"))
            lines[0] = f"{numeral}{')' if 'Paren' in scheme else '.'} {lines[0]}"
        elif not find_marker(lines[0]) and not element.xpath("./a:pPr/a:buNone"):
            listed = (bulleted and len(frame.paragraphs) > 1) or element.xpath("./a:pPr/a:buChar")
            lines[0] = f"{BULLET} {lines[0]}" if listed else lines[0]
        bold = all(run.font.bold for run in paragraph.runs) and not numbers
        style = Paragraph("", bold=bold, indent=depth * _INDENT, page=page)
        yield from join_broken_lines([replace(style, text=line) for line in lines])


def _table(table: Any, page: int) -> Table:
    cells: dict[tuple[int, int], Cell] = {}
    height, width = len(table.rows), len(table.columns)
    for row, source_row in enumerate(table.rows):
        for column, source in enumerate(source_row.cells):
            cell = Cell(tuple(_paragraphs(source.text_frame, page)))
            for below in range(row, min(row + source.span_height, height)):
                for beside in range(column, min(column + source.span_width, width)):
                    cells.setdefault((below, beside), cell)
    return Table(
        tuple(tuple(cells[row, column] for column in range(width)) for row in range(height))
    )
