"""The lists that are open at a point of a document, and where the next item belongs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from appliance.indexing.reading.blocks import BULLET, Block, Paragraph, is_aside
from appliance.indexing.reading.fields import as_field, is_header_field
from appliance.indexing.reading.headings import Heading
from appliance.spanish.markers import Marker, find_marker
from appliance.spanish.text import fold

# Indents nearer than this, in points, are the same: numbers are often aligned on their right.
SAME_INDENT = 7
_ANNOUNCES = re.compile(r"\b(?:siguientes?|continuacion|como sigue)\b")
_SAYS_STEPS = re.compile(r"\b(?:pasos|paso a paso|secuencia|este orden|siguiente orden)\b")
_SAYS_PROCEDURE = re.compile(
    r"\b(?:procedimiento|flujo|instrucciones|etapas|^como|que hacer|(?:^|del )proceso)\b"
)
_SAYS_THINGS = re.compile(r"\b(?:requisitos|documentos|prohibi\w+|obligaciones|casos|supuestos)\b")
_CONDITION = re.compile(
    r"^(?:si|cuando|al|antes|despues|en|con|una vez|por ultimo|luego)\b[^,]{0,90}, "
)
_ACTION = re.compile(
    r"(?!(?:cualquier|primer|tercer|titular|lugar|para|cada|toda|ninguna|esta|este|sobre|desde|hasta"
    r"|durante|mediante|ante|entre|aunque|siempre|solo|queda|existe)\b)(?:"
    # An infinitive; an imperative, known by its object or by itself; someone doing something.
    r"\w{2,}[aei]r(?:se|l[aeo]s?)?\b"
    r"|\w{2,}[ae](?:l[aeo]s?)? (?:el|la|los|las|al|una?|sus?|que|si|ambos|cada|tod[oa]s?)\b"
    r"|(?:\w+que|(?:solicit|captur|registr|confirm|revis|ingres|seleccion|entreg|inform|valid|recib"
    r"|salud|pid|abr|llam|llen|consult|escuch|anot|avis|envi|report|cotej|imprim)"
    r"u?[ae])\b(?! del? )"
    r"|(?:el|la) (?:\w+ ){1,4}?(?:l[aeo]s? )?"
    r"(?!(?:debe|puede|tiene|dispone|de|que|se|la|una|para)\b)"
    r"\w+[ae] (?:el|la|los|las|al|una?|sus?|que|si)\b)"
)


@dataclass(slots=True)
class OpenList:
    style: str
    value: int
    indent: float
    group: int
    lead_in: int | None
    step: bool
    outer_indent: float
    """That of the text above it."""
    label: str = ""
    item: int = 0
    """The position of its latest item."""
    pinned: bool = False
    """Its items are headings, so everything up to the next heading is part of one."""

    def is_continued_by(self, marker: Marker, indent: float) -> int | None:
        """The marker's value, if it is this list's next item."""
        for style, value in marker.readings:
            if style != self.style:
                continue
            if not marker.label:
                return 0 if abs(indent - self.indent) < SAME_INDENT else None
            # "V Bis" repeats a value, and repealed items leave gaps.
            gap = value - self.value
            if gap == 1 or (gap == 0 and marker.label != self.label and not marker.label.isalnum()):
                return value
            if gap > 1 and (style, value) == marker.readings[0] and value > 1:
                return value
        return None


@dataclass(slots=True)
class ListStack:
    lists: list[OpenList] = field(default_factory=list)

    def resume(self, marker: Marker, indent: float) -> OpenList | None:
        """The open list that this item continues, with those inside it closed."""
        for depth in reversed(range(len(self.lists))):
            current = self.lists[depth]
            value = current.is_continued_by(marker, indent)
            if value is not None and not current.pinned:
                del self.lists[depth + 1 :]
                current.value = value
                return current
        return None

    def make_room(self, marker: Marker, indent: float) -> None:
        """Close the lists that a new one starting here cannot be a part of."""
        while self.lists and not (top := self.lists[-1]).pinned:
            deeper = indent - top.indent
            sibling = top.style == marker.style or (not top.label and bool(marker.label))
            if deeper >= SAME_INDENT or (deeper > -SAME_INDENT and not sibling):
                return
            self.lists.pop()

    def hold(self, indent: float, ahead: list[Marker]) -> OpenList | None:
        """The list whose latest item a plain paragraph is a part of; those inside it are closed."""
        while self.lists:
            top = self.lists[-1]
            set_in = top.indent - top.outer_indent >= SAME_INDENT
            inside = indent - top.indent >= (-SAME_INDENT / 2 if set_in else SAME_INDENT)
            resumed = any(top.is_continued_by(marker, indent) for marker in ahead)
            if top.pinned or inside or resumed:
                return top
            self.lists.pop()
        return None

    def clause(self) -> str:
        """As a law is cited: "fracción II, inciso a)"."""
        names = {
            "upper-roman": "fracción {}",
            "upper-letter": "apartado {}",
            "lower-letter": "inciso {})",
            "lower-roman": "subinciso {})",
        }
        return ", ".join(
            names.get(each.style, "numeral {}").format(each.label)
            for each in self.lists
            if each.label and each.style != "step" and not each.pinned
        )


def with_bare_lists(blocks: Sequence[Block | Heading]) -> Iterator[Block | Heading]:
    """Gives bullets to lists typed without them: short lines after a colon, or labelled lines."""
    before: Block | Heading | None = None
    for kind, group in groupby(blocks, key=_bare_kind):
        run = list(group)
        announced = isinstance(before, Paragraph) and before.text.endswith(":")
        listed = (
            kind
            and len(run) > 1
            and (announced or (kind == "labelled" and isinstance(before, Heading)))
        )
        for block in run:
            if listed and isinstance(block, Paragraph):
                block = replace(block, text=f"{BULLET} {block.text}")
            yield block
        before = next((block for block in reversed(run) if not is_aside(block)), before)


def _bare_kind(block: Block | Heading) -> str:
    if not isinstance(block, Paragraph) or block.aside:
        return ""
    if find_marker(block.text) or block.text.endswith(":"):
        return ""
    if as_field(block.text):
        return "" if is_header_field(block.text) or block.text.count(". ") else "labelled"
    return "short" if block.text.count(" ") < 15 and not block.text.endswith(".") else ""


def introduces(text: str) -> bool:
    """Whether a sentence announces the list or the table below it."""
    unfinished = text.endswith(":") or not (text.endswith(".") or as_field(text))
    return unfinished or bool(_ANNOUNCES.search(fold(text)))


def is_procedure(style: str, items: Sequence[str], lead_in: str, heading: str) -> bool:
    """Whether a list is a sequence of steps, by what is said above it or how its items open."""
    lead_in, heading = fold(lead_in), fold(heading).lstrip("¿0123456789. ")
    if style == "step" or _SAYS_STEPS.search(lead_in or heading):
        return True
    if style.startswith("bullet") or _SAYS_THINGS.search(lead_in or heading):
        return False
    if style.startswith(("number", "decimal")):
        named = _SAYS_STEPS.search(heading) or _SAYS_PROCEDURE.search(f"{heading} {lead_in}")
        actions = sum(bool(_ACTION.match(_CONDITION.sub("", fold(item)))) for item in items)
        return bool(named) or (style.startswith("number") and 2 * actions > len(items))
    return bool(_SAYS_PROCEDURE.search(lead_in) and _ANNOUNCES.search(lead_in))
