"""Gives a reply's plain text its shape back: quotations, lists and tables.

The text is the one that the API returns and the records keep, so a page cannot say anything else.
A line of no known shape is a paragraph.
"""

import re
from dataclasses import dataclass, field
from typing import Literal

from appliance.answering.wording import say

Kind = Literal["text", "section", "steps", "bullets", "table", "warning"]
Cells = tuple[tuple[str, str], ...]

_STEP = re.compile(r"(\d{1,3})[.)] (.+)")
_ORIGIN = say("according_to", document="\0").partition("\0")[0]


@dataclass(frozen=True, slots=True)
class Block:
    kind: Kind
    items: list[Cells]
    """Each line as pairs of label and value. A step's label is its number; prose has none."""


@dataclass(frozen=True, slots=True)
class Part:
    origin: str
    """The line that names the source, when the blocks are quoted from one."""
    blocks: list[Block] = field(default_factory=list)


def shape(text: str, summary: bool = False) -> list[Part]:
    """In a summary, bullets are labelled values."""
    parts = []
    for paragraph in filter(None, text.split("\n\n")):
        lines = [*filter(None, paragraph.split("\n"))]
        quoted = len(lines) > 1 and lines[0].startswith(_ORIGIN) and lines[0].endswith(":")
        part = Part(lines.pop(0) if quoted else "")
        for line in lines:
            _add(part.blocks, *_read(line, part.origin, summary))
        parts.append(part)
    return parts


def cells(row: str) -> Cells:
    """The cells of "Producto: Débito · Plazo: 10 días", or none if the text is not such a row."""
    pairs = [cell.partition(": ") for cell in row.split(" · ")]
    whole = all(label and value for label, _, value in pairs)
    return tuple((label, value) for label, _, value in pairs) if whole else ()


def labels_of(row: Cells) -> list[str]:
    return [label for label, _ in row]


def _read(line: str, origin: str, summary: bool) -> tuple[Kind, Cells]:
    if line == say("conflict"):
        return "warning", (("", line),)
    if origin and line.startswith("[") and line.endswith("]"):
        return "section", (("", line[1:-1]),)
    if origin.startswith(say("table").removesuffix(":")):
        name, _, facts = line.partition(" — ")
        if row := cells(facts):
            return "table", ((say("process"), name), *row)
    if step := _STEP.fullmatch(line):
        return "steps", ((step[1], step[2]),)
    if line.startswith("• "):
        label, _, value = line[2:].partition(": ")
        return ("table", ((label, value),)) if summary and value else ("bullets", (("", line[2:]),))
    if origin and len(row := cells(line)) > 1:
        return "table", row
    return "text", (("", line),)


def _add(blocks: list[Block], kind: Kind, item: Cells) -> None:
    last = blocks[-1] if blocks and blocks[-1].kind == kind else None
    if last and kind == "table" and len(item) == 1:
        last.items[-1] += item
    elif last and (
        kind in ("steps", "bullets")
        or (kind == "table" and labels_of(item) == labels_of(last.items[0]))
    ):
        last.items.append(item)
    else:
        blocks.append(Block(kind, [item]))
