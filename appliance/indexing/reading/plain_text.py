"""Text files: typed by hand, hard-wrapped, or dumped from a PDF with its page headers."""

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from appliance.indexing.reading.blocks import Block, Content, Paragraph, Row, Table, text_cell
from appliance.indexing.reading.decoding import read_text
from appliance.indexing.reading.fields import as_field
from appliance.indexing.reading.furniture import PAGE_COUNTER, strip_running
from appliance.indexing.reading.wrapping import Line, join_lines
from appliance.spanish.markers import find_marker, is_closed, is_title_like
from appliance.spanish.text import tidy

_RULE = re.compile(r"[-=_*+|: ]{3,}")
_POINTS_PER_SPACE = 4


def read(path: Path) -> Content:
    pages = _pages(read_text(path))
    paged = len(pages) > 1
    numbered = [
        [
            (raw, before, number if paged else None)
            for before, raw in pairwise(["", *page])
            if tidy(raw)
        ]
        for number, page in enumerate(pages, 1)
    ]
    bodies, removed = strip_running(numbered, lambda line: (tidy(line[0]), None))
    rows = [row for body in bodies for row in body]
    width = _wrap_width([tidy(raw) for raw, _, _ in rows])
    blocks: list[Block] = []
    lines: list[Line] = []
    last, last_page = "", None
    place = 0
    while place < len(rows):
        if table := _table(rows, place):
            blocks += [*join_lines(lines), table[0]]
            lines, place = [], table[1]
            continue
        raw, before, page = rows[place]
        place += 1
        text = tidy(raw)
        if _RULE.fullmatch(text):
            if lines and before.strip() and len(set(text)) == 1 and abs(len(text) - len(last)) < 9:
                underlined = replace(lines[-1].content, level=1 if "=" in text else 2)
                lines[-1] = replace(lines[-1], content=underlined)
            last = ""
            continue
        spaces = len(raw.expandtabs(4)) - len(raw.expandtabs(4).lstrip())
        content = Paragraph(text, indent=spaces * _POINTS_PER_SPACE, page=page)
        if hashes := re.match(r"(#{1,6}) ", text):
            content = replace(content, text=text[hashes.end() :], level=len(hashes[1]))
        # Text from a PDF was wrapped by printed width, and capitals are wider.
        room = width * (0.7 if last.isupper() else 0.85)
        wrapped = len(last) + len(text.split()[0]) >= room
        # A title is set larger, so it wraps sooner.
        in_title = place == 2 and len(last) > 35 and is_title_like(last, 20)
        wrapped = wrapped or (in_title and not is_closed(text) and _ends_block(rows, place))
        lines.append(Line(content, wrapped, apart=not before.strip() and page == last_page))
        last, last_page = text, page
    margins: list[Block] = [Paragraph(tidy(raw)) for raw, _, _ in removed]
    return Content([*blocks, *join_lines(lines)], margins, len(pages) if paged else None)


def _ends_block(rows: list[tuple[str, str, int | None]], place: int) -> bool:
    return place < len(rows) and (
        not rows[place][1].strip() or bool(as_field(tidy(rows[place][0])))
    )


def _pages(text: str) -> list[list[str]]:
    if "\f" in text.strip():
        return [page.splitlines() for page in text.rstrip().split("\f")]
    lines = text.splitlines()
    counters: list[int] = []
    for place, line in enumerate(lines):
        match = PAGE_COUNTER.fullmatch(line.strip())
        if match and int(next(filter(None, match.groups()))) == len(counters) + 1:
            counters.append(place)
    if len(counters) < 2:
        return [lines]
    in_header = counters[0] < 6 and any(map(str.strip, lines[counters[-1] + 1 :]))
    starts = counters[1:] if in_header else [place + 1 for place in counters]
    pages = [lines[start:end] for start, end in pairwise([0, *starts, len(lines)])]
    return pages if any(map(str.strip, pages[-1])) else pages[:-1]


def _wrap_width(lines: list[str]) -> float:
    """The length at which lines were broken; infinite if each line is a whole paragraph."""
    broken = sorted(
        len(line)
        for line, following in pairwise(lines)
        if following[0].islower() and not is_closed(line) and not find_marker(following)
    )
    if not broken:
        return float("inf")
    width = broken[len(broken) * 3 // 4]
    return width if sum(len(line) > 1.4 * width for line in lines) < len(broken) else float("inf")


def _table(rows: list[tuple[str, str, int | None]], start: int) -> tuple[Table, int] | None:
    """The table whose columns are set off by bars, tabs or spaces from here, and where it ends."""
    found: list[Row] = []
    end = start
    while end < len(rows):
        raw, page = rows[end][0].strip(), rows[end][2]
        if not (found and _RULE.fullmatch(raw)):
            cells = raw.strip("|").split("|") if "|" in raw else re.split(r"\t+| {3,}", raw)
            marker = find_marker(f"{cells[0]} A")
            if len(cells) < 2 or (found and len(cells) != len(found[0])) or (marker and not found):
                break
            found.append(tuple(text_cell(cell, page=page) for cell in cells))
        end += 1
    if len(found) < 2:
        return None
    return Table(tuple(found)), end
