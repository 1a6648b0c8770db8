"""Which paragraphs are headings, and which heading lies under which."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from appliance.indexing.reading.blocks import Block, Paragraph, is_aside, paragraphs_in
from appliance.indexing.reading.edition import labelled_fact
from appliance.indexing.reading.fields import as_field, is_header_field
from appliance.spanish.markers import (
    ARTICLE,
    DIVISION,
    DIVISIONS,
    TRANSITORY,
    Marker,
    find_marker,
    is_closed,
    is_division,
    is_title_like,
)
from appliance.spanish.text import fold

_PUBLISHED = re.compile(r"Publicad[oa] en el Diario Oficial de la Federación el (.{10,30}\d{4})\.?")
# A clause's name, as in "PRIMERA.- Objeto. El Banco…", and not a short first sentence.
_CLAUSE_NAME = re.compile(
    r"(?!(?:Se|No|Es|Son|El|Las?|Los|Quedan?|Está|Será|Habrá|Tod[oa]) )"
    r"([^.:]{3,70}?)(?:\.-|[.:]) (?=[A-ZÁÉÍÓÚ])"
)
_QUESTION = re.compile(r"(?:(?:P|Pregunta)[:.] )?¿[^?]{3,160}\?")
_REFORMS, _DECREE, _ANNEX, _ARTICLE = -3, -2, -1, len(DIVISIONS)


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    source: Paragraph
    scheme: Literal["legal", "numbered", "plain"]
    depth: int = 0
    """Within its scheme; smaller is outer."""

    def contains(self, other: "Heading") -> bool:
        """Whether `other`, coming later, is a part of this one."""
        mine, theirs = self.source, other.source
        if mine.level is not None and theirs.level is not None and mine.level != theirs.level:
            return mine.level < theirs.level
        if self.scheme == other.scheme != "plain":
            return self.depth < other.depth
        if mine.level is not None or theirs.level is not None:
            return theirs.level is None
        if other.scheme == "legal":
            return other.depth == _ARTICLE and mine.size >= theirs.size
        if self.scheme == "legal":
            return self.depth < _ARTICLE or other.scheme == "numbered"
        if abs(mine.size - theirs.size) > 0.4:
            return mine.size > theirs.size
        return self._weight() > other._weight()

    def _weight(self) -> tuple[bool, ...]:
        marker = find_marker(self.text)
        numbered = marker is not None and marker.style != "step"
        return self.text.isupper(), numbered, marker is None, self.source.bold


def body_size(blocks: Sequence[Block]) -> float:
    """The size in which most of the text is set."""
    sizes: Counter[float] = Counter()
    for paragraph in paragraphs_in(blocks):
        sizes[paragraph.size] += len(paragraph.text)
    del sizes[0]  # scanned pages have none
    return max(sizes, key=sizes.__getitem__, default=0)


def stands_out(paragraph: Paragraph, size: float) -> bool:
    return paragraph.bold or paragraph.size > 1.08 * size or paragraph.text.isupper()


def find_headings(blocks: Sequence[Block]) -> Iterator[Block | Heading]:
    """The same blocks, with headings told apart and articles' labels lifted from their text."""
    size = body_size(blocks)
    declared = sum(isinstance(b, Paragraph) and bool(b.level) for b in blocks) > 1
    items: dict[str, Marker] = {}
    transitory = False
    place = 0
    while place < len(blocks):
        block = blocks[place]
        place += 1
        if not isinstance(block, Paragraph) or block.aside:
            yield block
            continue
        before, after = _text_from(blocks, place - 2, -1), _text_from(blocks, place, 1)
        if heading := _division(block):
            transitory = transitory or bool(TRANSITORY.fullmatch(block.text))
            if _names_division(block, blocks[place : place + 1]):
                heading = replace(heading, text=f"{heading.text}. {(after or '').rstrip('.')}")
                place += 1
            items.clear()
            yield heading
        elif article := _article(block):
            items.clear()
            yield from article
        elif transitory and (published := _PUBLISHED.fullmatch(after or "")):
            yield Heading(
                f"Decreto del {published[1]}", replace(block, level=None), "legal", _DECREE
            )
            yield block
        elif marker := find_marker(block.text):
            previous = items.pop(marker.style, None)
            if _is_numbered_heading(block, marker, previous, before, after, size):
                yield Heading(block.text.rstrip(".:"), block, "numbered", _depth(marker))
            else:
                items.update({style: marker for style, _ in marker.readings})
                yield block
        elif _is_plain_heading(block, before, after, size, guess=not declared):
            items.clear()
            yield Heading(block.text.rstrip(".:"), block, "plain")
        else:
            yield block


def _text_from(blocks: Sequence[Block], place: int, step: int) -> str | None:
    """Of the nearest block that is no aside. None past either end; empty for a table."""
    while 0 <= place < len(blocks) and is_aside(blocks[place]):
        place += step
    if not 0 <= place < len(blocks):
        return None
    block = blocks[place]
    return block.text if isinstance(block, Paragraph) else ""


def _division(paragraph: Paragraph) -> Heading | None:
    text = paragraph.text
    if not is_division(text):
        return None
    if match := TRANSITORY.fullmatch(text):
        if match["of"]:
            depth = _REFORMS if "decretos" in match["of"].lower() else _ANNEX
            return Heading(f"Transitorios{match['of'].lower()}", paragraph, "legal", depth)
        return Heading("Transitorios", paragraph, "legal", _ANNEX)
    match = DIVISION.fullmatch(text)
    assert match
    if is_closed(match["name"] or "") and text.count(" ") > 12 and not paragraph.bold:
        return None
    kind = fold(match["kind"] or match["late_kind"])
    depth = DIVISIONS.index(kind) if kind in DIVISIONS else _ANNEX
    return Heading(text.rstrip(".:-– "), paragraph, "legal", depth)


def _names_division(division: Paragraph, following: Sequence[Block]) -> bool:
    """Whether the next block is the name of a bare "Capítulo II"."""
    match = DIVISION.fullmatch(division.text)
    if not match or match["name"] or not following or not isinstance(following[0], Paragraph):
        return False
    name = following[0]
    if name.aside or is_division(name.text) or ARTICLE.match(name.text) or find_marker(name.text):
        return False
    return is_title_like(name.text.rstrip(".") if name.bold else name.text, most_words=35)


def _article(paragraph: Paragraph) -> list[Heading | Paragraph]:
    text = paragraph.text
    match = ARTICLE.match(text)
    # "Primero: salude al cliente" is an instruction, not a clause.
    if not match or (match["bare"] and match["dash"] == ":" and not match["bare"].isupper()):
        return []
    label, start = match["label"], match.end()
    label = re.sub(r"^(?:ART[IÍ]CULO|Art\.|Articulo)", "Artículo", label)
    rest = text[start:] if any(map(str.isalnum, text[start:])) else ""
    named = is_title_like(rest, 8) or (paragraph.bold and len(rest) < 80)
    statement = rest.startswith("Se ") or "deroga" in rest.lower()
    if rest and (paragraph.level or named) and not statement:
        return [Heading(f"{label}. {rest.rstrip('.')}", paragraph, "legal", _ARTICLE)]
    name = _CLAUSE_NAME.match(rest)
    if name and (name[1].isupper() or name[1].count(" ") < 3) and len(name[1].split()[-1]) > 3:
        label, start = f"{label}. {name[1]}", start + name.end()
    heading = Heading(label, paragraph, "legal", _ARTICLE)
    turns = tuple(turn - start for turn in paragraph.turns)
    body = replace(paragraph, text=text[start:], turns=turns, level=None)
    return [heading, body] if rest else [heading]


def _is_numbered_heading(
    paragraph: Paragraph,
    marker: Marker,
    previous_item: Marker | None,
    before: str | None,
    after: str | None,
    size: float,
) -> bool:
    if paragraph.level is not None:
        return True
    name = paragraph.text[marker.length :]
    if not marker.label or after is None:
        return False
    following = find_marker(after)
    if following and following.follows(marker):
        return False
    striking = paragraph.bold or paragraph.size > 1.08 * size
    if marker.style.startswith("decimal") and is_title_like(name, 6) and is_closed(after):
        return True
    if marker.follows(previous_item) and not (striking or (name.isupper() and " " in name)):
        return False
    if marker.follows(find_marker(before or "")) and not (striking or name.isupper()):
        return False
    if striking or name.isupper():
        introduced = (before or "").endswith(":") and not striking
        return not introduced and is_title_like(name.rstrip(".:") or "A", most_words=18)
    if (before or "").endswith(":") or marker.style.startswith("lower"):
        return False
    return is_title_like(name or "A", most_words=10) and not as_field(name)


def _depth(marker: Marker) -> int:
    order = ("upper-roman", "number", "decimal", "upper-letter", "step")
    place = next((i for i, style in enumerate(order) if marker.style.startswith(style)), 9)
    return 10 * place + marker.label.count(".")


def _is_plain_heading(
    paragraph: Paragraph, before: str | None, after: str | None, size: float, guess: bool
) -> bool:
    text = paragraph.text
    if is_header_field(text) and (paragraph.level is None or any(map(str.isdigit, text))):
        return False
    if labelled_fact(text) and paragraph.level is None:
        return False
    if paragraph.level is not None:
        # Authors and converters put heading styles on whole sentences too.
        return not (text.endswith(".") and text.count(" ") > 14)
    if after is None or text.startswith("("):
        return False
    if paragraph.size > 1.08 * size:
        return is_title_like(text.rstrip(":."), most_words=25)
    if _QUESTION.fullmatch(text):
        return bool(after) and "?" not in after and not (before or "").endswith((":", "?"))
    if as_field(text):
        return False
    if paragraph.bold:
        return is_title_like(text.rstrip(":"), most_words=20 if text.endswith("?") else 14)
    if (before or "").endswith(":") or sum(map(str.isalpha, text)) < 0.6 * len(text):
        return False
    if text.isupper():
        return len(text) > 4 and is_title_like(text.rstrip(":"))
    # With nothing to mark it, a heading is a short line between a finished text and a new one.
    opens_text = not after or is_closed(after) or ". " in after or bool(find_marker(after))
    settled = (
        not before or not is_title_like(before) or bool(find_marker(before) or as_field(before))
    )
    label = bool(after) and not find_marker(after) and (after.endswith(".") or ". " in after)
    short = is_title_like(text, 8) or (label and is_title_like(text.removesuffix(":"), 3))
    return guess and short and opens_text and (settled or is_division(before or ""))
