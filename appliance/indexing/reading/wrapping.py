"""Joining printed lines back into paragraphs."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from appliance.indexing.reading.blocks import Paragraph
from appliance.indexing.reading.fields import as_field, is_header_field
from appliance.indexing.reading.furniture import has_leader, is_reform_note
from appliance.spanish.markers import (
    ARTICLE,
    find_marker,
    is_closed,
    is_division,
    is_title_like,
)

_DANGLING = re.compile(r" (?:de|del|el|la|los|las|al|en|con|para|por)$")


@dataclass(frozen=True, slots=True)
class Line:
    content: Paragraph
    wrapped: bool
    """Its first word would not have fitted on the line before."""
    apart: bool = False
    """Blank space or an indent sets it off from the line before."""


def join_lines(lines: Iterable[Line]) -> list[Paragraph]:
    runs: list[list[Paragraph]] = []
    for line in lines:
        if runs and _continues(runs[-1], line):
            runs[-1].append(line.content)
        else:
            runs.append([line.content])
    return [_joined(run) for run in runs]


def join_broken_lines(lines: Sequence[Paragraph]) -> list[Paragraph]:
    """The paragraphs in one whose lines were broken by hand. A short, open line stands alone."""
    before = ["", *(line.text for line in lines)]
    return join_lines(
        Line(line, wrapped=len(last) > 55 or is_closed(last) or line.level is not None)
        for last, line in zip(before, lines, strict=False)
    )


def _continues(run: list[Paragraph], line: Line) -> bool:
    first, last, this = run[0], run[-1], line.content
    text, closed = this.text, is_closed(last.text)
    marker = None if _opens_with_or(run, line) else find_marker(text)
    lower = text[0].islower() and not marker
    restyled = abs(this.size - last.size) > 0.08 * last.size or this.level != last.level
    if is_reform_note(first.text):
        # Whatever is joined to a note is thrown away with it.
        unfinished = not (closed or restyled or marker or last.text[-1].isdigit())
        return unfinished and (lower or text[0] in "(0123")
    if restyled:
        return lower and not closed and line.wrapped and not line.apart
    if is_reform_note(text) or has_leader(last.text):
        return False
    if marker:
        # "…conforme al artículo" may wrap just before "23. El plazo…".
        opens = closed or not marker.label or marker.follows(find_marker(first.text))
        return line.wrapped and not (opens or line.apart or _is_heading(run))
    if line.apart:
        return lower and not closed and line.wrapped and not last.bold
    if ARTICLE.match(text) or is_division(text):
        return line.wrapped and last.text.rpartition(" ")[2] in ("el", "la", "del", "al", "y")
    if lower:
        return line.wrapped or not closed
    if _DANGLING.search(last.text[-8:]) or (
        len(last.text) > 30 and last.text.rfind("(") > last.text.rfind(")")
    ):
        return True
    if is_header_field(text) or (as_field(text) and as_field(first.text)):
        return False
    if last.bold and not this.bold and all(part.bold for part in run):
        return False
    if this.bold and not last.bold and closed:
        return False
    if this.page != last.page and closed:
        return False
    if len(run) == 1 and _is_heading(run) and not (this.bold or text.isupper()):
        return False
    return line.wrapped


def _opens_with_or(run: list[Paragraph], line: Line) -> bool:
    """Word's hollow bullet is printed as the letter o, which is also a word."""
    return (
        line.content.text.startswith("o ")
        and not run[0].text.startswith("o ")
        and line.wrapped
        and not (line.apart or is_closed(run[-1].text))
        and line.content.indent < run[-1].indent + 2
    )


def _is_heading(run: list[Paragraph]) -> bool:
    text = run[0].text
    return (
        all(part.bold or part.text.isupper() for part in run)
        or is_division(text)
        or (len(run) == 1 and is_title_like(text, most_words=5))
    )


def _joined(run: list[Paragraph]) -> Paragraph:
    letters, page = list(run[0].text), run[0].page
    turns: list[int] = []
    for line in run[1:]:
        if len(letters) < 2 or letters[-1] != "-" or not letters[-2].isalnum():
            letters.append(" ")
        elif letters[-2].islower() and line.text[0].islower():  # The hyphen splits a word.
            letters.pop()
        if page and line.page:
            turns += [len(letters)] * (line.page - page)
        letters += line.text
        page = line.page
    return replace(
        run[0],
        text="".join(letters),
        bold=all(line.bold for line in run),
        turns=tuple(turns),
        ocr=any(line.ocr for line in run),
    )
