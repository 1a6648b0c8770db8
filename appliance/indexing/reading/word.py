"""Word documents, as they read with every tracked change accepted."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import docx
from lxml import etree

from appliance.indexing.reading.blocks import Block, Cell, Content, Paragraph, Table, is_aside
from appliance.indexing.reading.word_numbering import (
    Element,
    Numbering,
    Styles,
    W,
    child,
    inherited,
    setting,
)
from appliance.indexing.reading.wrapping import join_broken_lines
from appliance.spanish.text import tidy

# A shape is stored twice, the second time as a fallback for old readers.
_LEFT_OUT = {"del", "moveFrom", "Fallback", "pPr", "sdtPr"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OFF = (None, "0", "false", "off")
_HIDING = ("vanish", "strike", "dstrike")
_ASIDES = ("txbxContent", "footnoteReference", "endnoteReference")
_WIDEST_SPAN = 64


def read(path: Path) -> Content:
    with path.open("rb") as file:
        document = docx.Document(file)
    parts = [
        (relation.reltype.rpartition("/")[2], relation.target_part)
        for relation in document.part.rels.values()
        if not relation.is_external
    ]
    parser = etree.XMLParser(resolve_entities=False)

    def roots(*kinds: str) -> list[Element]:
        return [etree.fromstring(part.blob, parser) for kind, part in parts if kind in kinds]

    notes = {
        (_name(note), note.get(f"{W}id")): note
        for root in roots("footnotes", "endnotes")
        for note in root
    }
    reader = _Reader(
        Styles(document.styles.element), Numbering(next(iter(roots("numbering")), None)), notes
    )
    blocks = list(reader.blocks(document.element.body))
    margins = [block for root in roots("header", "footer") for block in reader.blocks(root)]
    return Content(blocks, margins)


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _find(holder: Element, *names: str) -> Iterator[Element]:
    """The outermost elements of these names, through content controls and tracked insertions."""
    for element in holder:
        name = _name(element)
        if name in names:
            yield element
        elif name not in _LEFT_OUT and not (name == "sdt" and _is_scaffolding(element)):
            yield from _find(element, *names)


def _is_scaffolding(control: Element) -> bool:
    """A table of contents, or a field that still shows its prompt."""
    gallery = setting(control, "sdtPr/docPartObj/docPartGallery") or ""
    return "Contents" in gallery or setting(control, "sdtPr/showingPlcHdr") not in _OFF


class _Reader:
    def __init__(
        self, styles: Styles, numbering: Numbering, notes: dict[tuple[str, str | None], Element]
    ) -> None:
        self._styles = styles
        self._numbering = numbering
        self._notes = notes

    def blocks(self, holder: Element) -> Iterator[Block]:
        for element in _find(holder, "p", "tbl"):
            if _name(element) == "tbl":
                yield from self._table(element)
                continue
            styles = self._styles.of_paragraph(element)
            paragraphs = self._paragraphs(element, styles)
            yield from paragraphs
            for block in self._notes_and_boxes(element, styles):
                # A box with no text beside it is the text, as on a cover.
                if paragraphs and isinstance(block, Paragraph):
                    block = replace(block, aside=True)
                yield block

    def _visible_runs(
        self, paragraph: Element, styles: list[Element]
    ) -> Iterator[tuple[Element, list[Element]]]:
        """Each with the elements that format it, nearest first."""
        for run in _find(paragraph, "r"):
            sources = [run, *self._styles.chain(setting(run, "rPr/rStyle")), *styles]
            if all(inherited(sources, f"rPr/{key}") in _OFF for key in _HIDING):
                yield run, sources

    def _notes_and_boxes(self, paragraph: Element, styles: list[Element]) -> Iterator[Block]:
        if next(_find(paragraph, *_ASIDES), None) is None:
            return
        for run, _ in self._visible_runs(paragraph, styles):
            for extra in _find(run, *_ASIDES):
                key = _name(extra).removesuffix("Reference"), extra.get(f"{W}id")
                yield from self.blocks(self._notes.pop(key, extra))

    def _paragraphs(self, paragraph: Element, styles: list[Element]) -> list[Paragraph]:
        names = [(setting(style, "name") or "").lower() for style in styles]
        if any(re.fullmatch(r"(?:toc|tdc|contents) \d|table of figures", name) for name in names):
            return []
        lines: list[list[tuple[str, bool, float]]] = [[]]
        for run, sources in self._visible_runs(paragraph, styles):
            text = "".join(
                (part.text or "") if _name(part) == "t" else _CHARACTERS.get(_name(part), "")
                for part in run
            )
            if inherited(sources, "rPr/vertAlign") == "superscript" and re.fullmatch(
                r"\(\d+\) ?", text
            ):
                continue
            bold = inherited(sources, "rPr/b") not in _OFF
            size = _number(inherited(sources, "rPr/sz") or self._styles.default_size) / 2
            first, *rest = text.split("\n")
            lines[-1].append((first, bold, size))
            lines += [[(piece, bold, size)] for piece in rest]
        found = [line for pieces in lines if (line := _line(pieces)).text]
        if not found and child(paragraph, "pPr/rPr/del") is not None:
            return []
        sources = [paragraph, *styles]
        if numbered := self._numbering.advance(sources):
            sources.insert(1, numbered[1])
            # An empty numbered paragraph is how a table's first column counts its rows.
            if not found and numbered[0] and _name(next(paragraph.iterancestors())) == "tc":
                return [Paragraph(tidy(numbered[0].rstrip(".")))]
            found[:1] = [
                replace(line, text=tidy(f"{numbered[0]} {line.text}")) for line in found[:1]
            ]
        left, start, hanging, first_line = (
            _number(inherited(sources, "pPr/ind", side))
            for side in ("left", "start", "hanging", "firstLine")
        )
        indent = ((left or start) + (-hanging or first_line)) / 20
        level = _level(names, inherited([paragraph, *styles], "pPr/outlineLvl"))
        return join_broken_lines([replace(line, level=level, indent=indent) for line in found])

    def _table(self, table: Element) -> list[Block]:
        """With the notes on its headers after it, or every row would repeat them."""
        rows: list[list[Cell]] = []
        notes: list[Block] = []
        sources = [row for row in _find(table, "tr") if child(row, "trPr/del") is None]
        for source in sources:
            row = [Cell() for _ in range(_span(source, "trPr/gridBefore", 0))]
            for element in _find(source, "tc"):
                above = rows[-1][len(row) : len(row) + 1] if rows else []
                merged = setting(element, "tcPr/vMerge") not in (None, "restart")
                cell = above[0] if merged and above else Cell(tuple(self.blocks(element)))
                own = Cell(tuple(block for block in cell.blocks if not is_aside(block)))
                if len(own.blocks) < len(cell.blocks) and (not rows or own.bold):
                    notes += filter(is_aside, cell.blocks)
                    cell = own
                row += [cell] * _span(element, "tcPr/gridSpan", 1)
            rows.append(row)
        width = max(map(len, rows), default=0)
        headed = bool(sources) and setting(sources[0], "trPr/tblHeader") not in _OFF
        padded = tuple((*row, *(Cell() for _ in range(width - len(row)))) for row in rows)
        return [Table(padded, headed), *notes]


def _line(pieces: list[tuple[str, bool, float]]) -> Paragraph:
    lettered = [piece for piece in pieces if any(map(str.isalpha, piece[0]))] or pieces
    return Paragraph(
        tidy("".join(text for text, _, _ in pieces)),
        bold=all(bold for _, bold, _ in lettered),
        size=max(lettered, key=lambda piece: len(piece[0]))[2] if lettered else 0,
    )


def _level(style_names: list[str], outline: str | None) -> int | None:
    for name in style_names:
        if name in ("title", "título"):
            return 0
        if name in ("subtitle", "subtítulo"):
            return None
        if heading := re.fullmatch(r"(?:heading|t[ií]tulo) (\d)", name):
            return int(heading[1])
    return int(outline) + 1 if outline and outline != "9" else None


def _number(text: str | None) -> float:
    return float(text) if text and re.fullmatch(r"-?\d+(?:\.\d+)?", text) else 0


def _span(element: Element, path: str, default: int) -> int:
    return min(int(setting(element, path) or default), _WIDEST_SPAN)
