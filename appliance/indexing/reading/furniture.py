"""What is printed in a document and is not its text: page headers, contents and reform notes."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import takewhile
from typing import TypeVar

from appliance.indexing.reading.blocks import Block, Paragraph, paragraphs_in
from appliance.spanish.markers import ELIDED, find_marker, is_division, is_title_like
from appliance.spanish.text import fold, words
from appliance.spanish.values import quantities

T = TypeVar("T")

PAGE_COUNTER = re.compile(
    r"[-–— ]*(?:(?:p[aá]g(?:ina|\.)?|hoja):? ?(\d{1,4})(?: ?(?:de|/) ?\d{1,4})?"
    r"|(\d{1,4}) ?(?:de|/) ?\d{1,4}|[-–—] ?(\d{1,4}) ?[-–—])[-–— ]*",
    re.IGNORECASE,
)
_REFORM_NOTE = re.compile(
    r"(?:(?:P[aá]rrafo|Art[ií]culo|Fracci[oó]n|Inciso|Subinciso|Numeral|Apartado|Cap[ií]tulo"
    r"|Secci[oó]n|T[ií]tulo|Denominaci[oó]n|Ep[ií]grafe|Tabla|Anexo|Cantidad|Monto)e?s?\b"
    r"[^.:;]{0,70}?\b(?:reformad|adicionad|derogad|recorrid|reubicad|modificad|actualizad|suprimid)"
    r"[oa]s?\b[^.:;]{0,50}?|(?:Reforma|Reformad[oa]|Adicionad[oa]|Derogad[oa]"
    r"|Fe de erratas[^.]{0,40}) "
    r")DOF:? \d\d?[-/]\d\d?[-/]\d{4}.{0,500}"
    r"|(?:\d+\) |\()(?:Reformad|Adicionad|Derogad|Modificad)[oa]s? (?:por|mediante) .{0,60}"
    r"(?:Diario Oficial|DOF).{0,60}\d{4}\)?\.?"
)
# A compiler's account, in prose, of what a decree did to the text's own parts.
_COMPILERS_NOTE = re.compile(
    r"Nota(?: del editor)?[:.] (?=.{0,80}\b(?:Artículo|Título|Capítulo|Sección)\b).{0,120}?"
    r"(?:\b(?:reformad|adicionad)[oa]s? .{0,80}\bDOF \d\d-\d\d-\d{4}|suprimidas las referencias)"
)
_RULE = re.compile(r"\b(?:ahora|ya no|deb[ea]\w*|pued\w+|podr\w+|sera\w*|por lo que)\b")
_CONTENTS = re.compile(r"(?:indice|(?:tabla de )?contenidos?|sumario)(?: general| tematico)?:?")
_LEADER = re.compile(r"(?:[.…·_] ?){4,} ?\d{1,3}$")
# The number by which a form's instructions refer to one of its blanks.
_FORM_KEY = re.compile(r"[_ ]*\( ?\d\d? ?\)[_ ]*")
_EDGE_DEPTH = 8


def is_reform_note(text: str) -> bool:
    return bool(_REFORM_NOTE.fullmatch(text))


def has_leader(text: str) -> bool:
    """It ends as an entry of a table of contents does: dots, then a page number."""
    return bool(_LEADER.search(text[-20:]))


def strip_running(
    pages: Sequence[Sequence[T]], describe: Callable[[T], tuple[str, Hashable] | None]
) -> tuple[list[list[T]], list[T]]:
    """Each page without what repeats at its top and bottom, and one copy of what was removed.

    `describe` gives a part's text and its place, or None where no header can be.
    """

    def signatures(part: T, page: int) -> set[Hashable]:
        described = describe(part)
        if described is None:
            return set()
        text, place = described
        if is_division(text) or (find_marker(text) and not PAGE_COUNTER.fullmatch(text)):
            return set()
        # A page number differs on every page, by as much as the page does.
        return {(text, place)} | {
            (text[: number.start()], int(number[0]) - page, text[number.end() :], place)
            for number in re.finditer(r"\d{1,4}", text[:400])
        }

    seen: defaultdict[Hashable, set[int]] = defaultdict(set)
    for number, page in enumerate(pages):
        edges = [*page[:_EDGE_DEPTH], *page[-_EDGE_DEPTH:]]
        for key in {key for part in edges for key in signatures(part, number)}:
            seen[key].add(number)

    def runs(key: Hashable, page: int) -> bool:
        # A long manual may change its header with each chapter.
        nearby = sum(other in seen[key] for other in range(page - 4, page + 5))
        return nearby > 3 or len(seen[key]) >= max(2, 0.4 * len(pages))

    removed: dict[str, T] = {}

    def peel(parts: Sequence[T], page: int) -> int:
        for count, part in enumerate(parts[:_EDGE_DEPTH]):
            text = (describe(part) or ("",))[0]
            counter = PAGE_COUNTER.fullmatch(text) or (text == str(page + 1) and not count)
            if not counter and not any(runs(key, page) for key in signatures(part, page)):
                return count
            removed.setdefault(re.sub(r"\d", "", text), part)
        return min(len(parts), _EDGE_DEPTH)

    bodies = []
    for number, page in enumerate(pages):
        rest = page[peel(page, number) :]
        bodies.append(list(rest[: len(rest) - peel(rest[::-1], number)]))
    return bodies, list(removed.values())


def without_furniture(blocks: Sequence[Block]) -> list[Block]:
    """The blocks that are left without reform notes, page counters, rules and contents."""
    kept = [block for block in blocks if not (isinstance(block, Paragraph) and _is_noise(block))]
    for start in reversed(range(len(kept))):
        block = kept[start]
        if isinstance(block, Paragraph) and _CONTENTS.fullmatch(fold(block.text[:40])):
            entries = _count_entries(kept[start + 1 :])
            after = kept[start + 1 : start + 2]
            dotted = any(has_leader(paragraph.text) for paragraph in paragraphs_in(after))
            if entries or dotted or not fold(block.text).startswith("contenido"):
                del kept[start : start + 1 + entries]
    return [b for b in kept if not (isinstance(b, Paragraph) and has_leader(b.text))]


def _is_noise(paragraph: Paragraph) -> bool:
    text = paragraph.text
    counter = PAGE_COUNTER.fullmatch(text) and text[0].isalpha()
    wordless = not any(map(str.isalnum, text)) or _FORM_KEY.fullmatch(text)
    elided = (dots := ELIDED.fullmatch(text)) and dots["range"]
    compilers = _COMPILERS_NOTE.match(text) and not (quantities(text) or _RULE.search(fold(text)))
    return bool(counter or wordless or elided or compilers) or is_reform_note(text)


def _count_entries(blocks: Sequence[Block]) -> int:
    """How many of the blocks after a contents heading are its entries, which recur as headings."""
    names = [_entry_name(block) for block in blocks]
    if not names:
        return 0
    if not isinstance(blocks[0], Paragraph):
        cells = [name for p in paragraphs_in(blocks[:1]) if (name := _entry_name(p))]
        return int(2 * sum(name in names for name in cells) > len(cells))
    last_place = {name: place for place, name in enumerate(names)}
    entries = list(takewhile(_may_be_entry, blocks))
    count = 0
    for place, name in enumerate(names[: len(entries)]):
        if place and name == names[0]:
            return place
        if last_place[name] > place and name not in names[:place]:
            count = place + 1
    return count


def _may_be_entry(block: Block) -> bool:
    if not isinstance(block, Paragraph):
        return False
    marker = find_marker(block.text)
    name = block.text[marker.length if marker else 0 :]
    return has_leader(name) or is_title_like(name, most_words=25)


def _entry_name(block: Block) -> str:
    if not isinstance(block, Paragraph):
        return ""
    return " ".join(word for word in words(block.text[:200]) if not word[0].isdigit())
