"""A document's own title."""

import re
from collections.abc import Sequence

from appliance.indexing.reading.blocks import Block, Paragraph, paragraphs_in
from appliance.indexing.reading.fields import as_field, fact_named, is_header_field
from appliance.indexing.reading.headings import body_size, stands_out
from appliance.spanish.markers import ARTICLE, find_marker, is_division, is_title_like
from appliance.spanish.text import fold

_KIND = re.compile(
    r"(?:ley|reglamento|codigo|disposiciones|resolucion|acuerdo|circular|politicas?|manual|guia"
    r"|procedimientos?|instructivo|lineamientos?|protocolo|norma|reglas|criterios|contrato|formato"
    r"|tarifario|catalogo|preguntas|comunicado|boletin|aviso|terminos) (?!generales$)\S"
)
_SECTION = re.compile(r"(?:objetivos?|alcance|introduccion|proposito|antecedentes|definiciones)$")
_OPENING = 20


def find_title(blocks: Sequence[Block], margins: Sequence[Block]) -> str | None:
    """The title printed at the top, or else one that a field or a running header gives."""
    size = body_size(blocks)
    opening = find_opening(blocks)
    names = [paragraph for paragraph in opening if _may_be_title(paragraph, size)]
    marked = [p for p in names if p.level is not None or stands_out(p, size) or p is opening[0]]
    marked.sort(key=lambda p: (9 if p.level is None else p.level, -round(p.size)))
    outer = [p for p in blocks if isinstance(p, Paragraph) and p.level is not None]
    # A heading that has peers further on is a section, unless it names a kind of document.
    alone = [
        p
        for p in marked
        if p.level in (None, 0) or sum((o.level or 0) <= (p.level or 0) for o in outer) == 1
    ]
    around = list(paragraphs_in(margins))
    fields = (as_field(paragraph.text) for paragraph in [*opening, *around])
    choices = (
        [p.text for p in marked if p.level == 0 and _names_kind(p)],
        [p.text for p in alone if p.level is not None and _names_kind(p)],
        [p.text for p in alone if p.level in (0, 1)],
        [p.text for p in marked if _names_kind(p)],
        [field[1] for field in fields if field and fact_named(field[0]) == "title"],
        [p.text for p in [*names[:3], *around] if _names_kind(p) and _may_be_title(p, size)],
        [p.text for p in alone],
        [p.text for p in marked if p is opening[0] and p.level == 1],
    )
    title = next((texts[0] for texts in choices if texts), None)
    if title is None:
        return None
    # Converters repeat the title without its accents.
    spellings = [title, *(p.text for p in opening if fold(p.text) == fold(title))]
    return max(spellings, key=lambda text: sum(not c.isascii() for c in text)).rstrip(".")


def find_opening(blocks: Sequence[Block]) -> list[Paragraph]:
    """The paragraphs before the first section or the first run of prose."""
    opening: list[Paragraph] = []
    for paragraph in blocks[:_OPENING]:
        if not isinstance(paragraph, Paragraph):
            break
        text = paragraph.text
        prose = text.endswith(".") and text.count(" ") > 8 and not is_header_field(text)
        if prose and not (paragraph.bold and _names_kind(paragraph)):
            break
        if is_division(text) and not opening:
            return [paragraph]
        if is_division(text) or ARTICLE.match(text) or _SECTION.search(fold(text[:20])):
            break
        opening.append(paragraph)
    return opening


def _names_kind(paragraph: Paragraph) -> bool:
    return bool(_KIND.match(fold(paragraph.text)))


def _may_be_title(paragraph: Paragraph, size: float) -> bool:
    text = paragraph.text
    if paragraph.level in (0, 1) and not find_marker(text):
        return True
    if is_header_field(text) or find_marker(text):
        return False
    if stands_out(paragraph, size):
        return is_title_like(text.rstrip("."), most_words=100 if _names_kind(paragraph) else 25)
    return is_title_like(text, most_words=20)
