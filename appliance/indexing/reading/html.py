"""Web pages, without their menus, comments and hidden parts."""

import re
from dataclasses import replace
from pathlib import Path

from lxml import etree

from appliance.errors import ApplianceError
from appliance.indexing.reading.blocks import BULLET, Block, Cell, Content, Paragraph, Table
from appliance.indexing.reading.decoding import read_text
from appliance.indexing.reading.numerals import write_numeral
from appliance.indexing.reading.wrapping import join_broken_lines
from appliance.spanish.text import tidy

Element = etree._Element

_SKIPPED = re.compile(
    "head|script|style|noscript|template|nav|footer|button|select|textarea|svg|iframe|dialog|del|s"
    "|strike"
)
_BLOCK = re.compile(
    "p|div|section|article|main|header|aside|blockquote|pre|h[1-6]|[uod]l|li|d[td]|details|summary"
    "|figure|figcaption|caption|address|hr|form|fieldset|legend|center|body|t[rdh]"
)
_SITE_PART = re.compile(
    r"(?:site-|main-|top-|page-)?(?:nav|navbar|navigation|navegacion|menu|breadcrumbs?|migas|sidebar"
    r"|footer|pie|cookies?|toc|banner|contentinfo|search|skip-link|sr-only|comments|comentarios)"
    r"(?:[-_](?:bar|banner|principal|lateral|superior|pagina|notice))?"
)
_HIDDEN = re.compile(r"display: *none|visibility: *hidden")
_BOLD = re.compile(r"font-weight: *(?:bold|[6-9]00)")
_NUMBERING = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_INDENT = 20
_WIDEST_SPAN = 100
# Every row is filled out to the widest, so without a limit the work would be quadratic.
_MOST_COLUMNS = 256


def read(path: Path) -> Content:
    return read_markup(read_text(path))


def read_markup(markup: str) -> Content:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(markup.encode() or b" ", parser)
    if root is None:
        return Content([])
    mains = [e for e in root.iter("*") if e.tag == "main" or e.get("role") == "main"]
    blocks = _Flow().read(mains[0] if mains else root)
    outside = [h for h in root.iter("h1") if mains and mains[0].find(".//h1") is None]
    titles = [_text(element) for element in (*outside, *root.findall("head/title"))]
    return Content(blocks, [Paragraph(f"Título: {title}") for title in titles if title])


class _Flow:
    """Gathers inline text into lines, and lines into blocks."""

    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._lines: list[Paragraph] = []
        self._pieces: list[tuple[str, bool]] = []
        self._marker = ""

    def read(self, element: Element, bold: bool = False) -> list[Block]:
        self._children(element, Paragraph("", bold=bold))
        self._end_block(Paragraph(""))
        return self._blocks

    def _children(self, element: Element, style: Paragraph) -> None:
        self._write(element.text, element, style)
        number = _integer(element.get("start"), 1)
        for child in element:
            if child.tag == "li" and not _is_skipped(child):
                self._end_block(style)
                number = _integer(child.get("value"), number)
                numbering = _NUMBERING.get(element.get("type", ""), "decimal")
                close = ")" if numbering == "lowerLetter" else "."
                numeral = write_numeral(number, numbering) + close
                self._marker = f"{numeral if element.tag == 'ol' else BULLET} "
                number += 1
            self._element(child, style)
            self._write(child.tail, element, style)

    def _write(self, text: str | None, parent: Element, style: Paragraph) -> None:
        preformatted = parent.tag in ("pre", "code")
        first, *rest = (text or "").split("\n") if preformatted else [text or ""]
        self._pieces.append((first, style.bold))
        for line in rest:
            self._end_line(style)
            self._pieces.append((line, style.bold))

    def _element(self, element: Element, outer: Paragraph) -> None:
        tag = str(element.tag)
        if _is_skipped(element):
            return
        if tag == "br":
            self._end_line(outer)
            return
        if tag == "table":
            self._end_block(outer)
            self._blocks.append(_table(element))
            return
        style = outer
        if tag in ("b", "strong", "dt", "summary") or _BOLD.search(element.get("style", "")):
            style = replace(style, bold=True)
        if tag in ("ul", "ol", "blockquote"):
            style = replace(style, indent=style.indent + _INDENT)
        if re.fullmatch("h[1-6]", tag):
            style = replace(style, level=int(tag[1]))
        is_block = _BLOCK.fullmatch(tag)
        if is_block:
            self._end_block(outer)
        self._children(element, style)
        if is_block:
            self._end_block(style)
        if tag == "li":
            self._marker = ""

    def _end_line(self, style: Paragraph) -> None:
        if text := tidy("".join(piece for piece, _ in self._pieces)):
            bold = all(bold for piece, bold in self._pieces if any(map(str.isalnum, piece)))
            # A bold item of a marked-up list is still an item.
            bold = bold and not self._marker
            self._lines.append(replace(style, text=self._marker + text, bold=bold))
            self._marker = ""
        self._pieces = []

    def _end_block(self, style: Paragraph) -> None:
        self._end_line(style)
        self._blocks += join_broken_lines(self._lines)
        self._lines = []


def _is_skipped(element: Element) -> bool:
    tag = str(element.tag)
    if _SKIPPED.fullmatch(tag) or element.get("hidden") is not None:
        return True
    if _HIDDEN.search(element.get("style", "")):
        return True
    names = " ".join(element.get(key, "") for key in ("id", "class", "role")).lower().split()
    if any(map(_SITE_PART.fullmatch, names)) and not re.fullmatch("h[1-6]|body|html", tag):
        return element.find(".//h1") is None
    if tag == "header":
        return all(element.find(f".//{part}") is None for part in ("h1", "h2", "h3")) and not any(
            parent.tag in ("article", "main", "section") for parent in element.iterancestors()
        )
    if tag == "sup":
        return bool(re.fullmatch(r"[(\[]?\d+[)\]]?", _text(element)))
    if tag in ("ul", "ol", "div", "p", "aside", "td"):
        links = element.findall(".//a[@href]")
        # Several links with no words between them are a menu or a table of contents.
        return len(links) > 2 and sum(map(_letters, links)) > 0.9 * _letters(element)
    return False


def _table(element: Element) -> Table:
    rows = [row for row in element.findall("tr") + element.findall("*/tr") if not _is_skipped(row)]
    rows.sort(key=lambda row: not any(up.tag == "thead" for up in row.iterancestors()))
    grid: list[dict[int, Cell]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        column = 0
        for source in row.iterchildren("td", "th"):
            blocks = [] if _is_skipped(source) else _Flow().read(source, bold=source.tag == "th")
            cell = Cell(tuple(blocks))
            while column in grid[number]:
                column += 1
            across = min(_integer(source.get("colspan"), 1), _WIDEST_SPAN)
            if column + across > _MOST_COLUMNS:
                raise ApplianceError(f"It has a table of over {_MOST_COLUMNS} columns. Split it.")
            for covered in grid[number : number + _integer(source.get("rowspan"), 1)]:
                covered.update(dict.fromkeys(range(column, column + across), cell))
    width = max((max(cells, default=0) + 1 for cells in grid), default=0)
    body = [tuple(cells.get(column) or Cell() for column in range(width)) for cells in grid]
    captions = [
        (Cell(tuple(_Flow().read(caption))),) * width for caption in element.findall("caption")
    ]
    headed = element.find("thead") is not None and any(c.blocks for r in body[:1] for c in r)
    return Table((*captions, *body), headed)


def _text(element: Element) -> str:
    return tidy(etree.tostring(element, method="text", encoding="unicode", with_tail=False))


def _letters(element: Element) -> int:
    return sum(map(str.isalnum, _text(element)))


def _integer(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch(r"[1-9][0-9]{0,5}", text) else default
