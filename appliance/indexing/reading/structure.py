"""From blocks to sentences that know their headings, their list and their lead-in."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, takewhile

from appliance.indexing.reading.blocks import Block, Paragraph, Table
from appliance.indexing.reading.edition import identifies
from appliance.indexing.reading.fields import is_header_field, split_fields
from appliance.indexing.reading.furniture import without_furniture
from appliance.indexing.reading.headings import Heading, find_headings
from appliance.indexing.reading.lists import (
    ListStack,
    OpenList,
    introduces,
    is_procedure,
    with_bare_lists,
)
from appliance.indexing.reading.tables import Band, Record, as_blocks, read_rows
from appliance.indexing.reading.titles import find_opening
from appliance.knowledge.documents import Sentence
from appliance.spanish.markers import ELIDED, Marker, find_marker
from appliance.spanish.sentences import split_sentences
from appliance.spanish.text import fold

_LOOK_AHEAD = 11


def unpack(blocks: Sequence[Block]) -> list[Block]:
    """Without furniture, with layout tables opened and with one header field a paragraph."""

    def opened(blocks: Sequence[Block]) -> Iterator[Block]:
        for block in blocks:
            if isinstance(block, Paragraph):
                yield from (replace(block, text=text) for text in split_fields(block.text))
            elif (contents := as_blocks(block)) is not None:
                yield from opened(contents)
            else:
                yield block

    return without_furniture(list(opened(blocks)))


def build_sentences(blocks: Sequence[Block], title: str) -> list[Sentence]:
    def is_title(block: Block) -> bool:
        text = block.text if isinstance(block, Paragraph) else ""
        return len(text) <= len(title) + 2 and fold(text).rstrip(".") == fold(title)

    # The bank's name or a subtitle, above the title or the version, heads nothing.
    opening = find_opening(blocks)
    cover = max(
        (at for at, p in enumerate(opening) if is_title(p) or identifies(p.text)), default=0
    )
    body = [block for block in blocks[cover:] if not is_title(block)]
    marked = [*(p for p in opening[:cover] if not is_title(p)), *find_headings(body)]
    sentences: list[Sentence] = []
    _Section(sentences, count(), (), title).read(list(with_bare_lists(marked)))
    return sentences


class _Section:
    """Appends the sentences of a run of blocks: a document's body, or a table cell's."""

    def __init__(
        self, sentences: list[Sentence], numbers: Iterator[int], above: tuple[str, ...], title: str
    ) -> None:
        self._sentences = sentences
        self._numbers = numbers
        self._above = above
        self._title = title
        self._path: list[Heading] = []
        self._starts = [len(sentences)]
        """The positions at which the section starts, and then each heading in the path."""
        self._stack = ListStack()
        self._steps: dict[int, OpenList] = {}
        """Sequences whose steps are headings, by their depth in the path."""
        self._indent = 0.0
        self._asides = range(0)
        """The positions of the latest notes and boxes."""
        self._table_headers: dict[int, list[str]] = {}

    def read(self, blocks: Sequence[Block | Heading]) -> None:
        flow: list[Block | Heading] = []
        asides: defaultdict[int, list[Block]] = defaultdict(list)
        for block in blocks:
            if isinstance(block, Paragraph) and block.aside:
                asides[len(flow)].append(replace(block, aside=False))
            else:
                flow.append(block)
        self._read_asides(asides.get(0, ()))
        for place, block in enumerate(flow, 1):
            after = flow[place : place + _LOOK_AHEAD]
            if isinstance(block, Heading):
                self._heading(block)
            elif isinstance(block, Table):
                self._table(block)
            elif marker := find_marker(block.text):
                self._item(block, marker, after)
            else:
                self._text(block, _next_markers(after))
            self._read_asides(asides.get(place, ()))
        if self._path:
            self._close_heading()

    @property
    def _start(self) -> int:
        return self._starts[-1]

    @property
    def _headings(self) -> tuple[str, ...]:
        return (*self._above, *(heading.text for heading in self._path))

    def _heading(self, heading: Heading) -> None:
        while self._path and not self._path[-1].contains(heading):
            self._close_heading()
        depth, parent = len(self._path), "".join(self._headings[-1:])
        self._steps = {at: steps for at, steps in self._steps.items() if at <= depth}
        marker = find_marker(heading.text)
        steps = self._steps.pop(depth, None)
        if not marker or not is_procedure(marker.style, (), "", parent):
            steps = None
        elif steps is None or steps.is_continued_by(marker, 0) is None:
            lead_in = (
                self._lead_in()
                if self._sentences and self._sentences[-1].headings == self._headings
                else None
            )
            steps = OpenList(
                marker.style, 0, 0, len(self._sentences), lead_in, True, 0, pinned=True
            )
        self._path.append(heading)
        self._starts.append(len(self._sentences))
        if steps and marker:
            steps.value, steps.item = marker.readings[0][1], self._start
            self._steps[depth] = steps
        self._stack = ListStack(list(self._steps.values()))
        if steps:
            self._add(heading.source, [heading.text], steps)

    def _close_heading(self) -> None:
        source, empty = self._path.pop().source, self._starts.pop() == len(self._sentences)
        # A line that looked like a heading and has nothing under it was a statement.
        if empty and source.level is None and not ELIDED.fullmatch(source.text):
            self._add(source, [source.text], None)

    def _text(self, paragraph: Paragraph, ahead: list[Marker]) -> None:
        owner = self._stack.hold(paragraph.indent, ahead)
        if owner is None:
            self._indent = paragraph.indent
        self._add(paragraph, _sentences_of(paragraph.text), owner)

    def _item(self, paragraph: Paragraph, marker: Marker, after: Sequence[Block | Heading]) -> None:
        text = paragraph.text[marker.length :]
        if not marker.label and not self._headings and is_header_field(text):
            self._add(paragraph, [text], None)
            return
        current = self._stack.resume(marker, paragraph.indent) or self._open(
            paragraph, marker, after
        )
        current.label, current.item = marker.label, len(self._sentences)
        first, *rest = _sentences_of(text) or [""]
        number = paragraph.text[: marker.length] if marker.label else ""
        self._add(paragraph, [number + first, *rest], current)

    def _open(
        self, paragraph: Paragraph, marker: Marker, after: Sequence[Block | Heading]
    ) -> OpenList:
        self._stack.make_room(marker, paragraph.indent)
        parent = self._stack.lists[-1] if self._stack.lists else None
        lead_in = self._lead_in()
        step = is_procedure(
            marker.style,
            [paragraph.text[marker.length :], *_next_items(marker, after)],
            "" if lead_in is None else self._sentences[lead_in].text,
            "" if parent else (self._headings or (self._title,))[-1],
        )
        style, value = marker.readings[0]
        outer = parent.indent if parent and not parent.pinned else self._indent
        opened = OpenList(
            style, value, paragraph.indent, len(self._sentences), lead_in, step, outer
        )
        self._stack.lists.append(opened)
        return opened

    def _lead_in(self) -> int | None:
        """The sentence that introduces a list or a table that starts here."""
        parent = self._stack.lists[-1] if self._stack.lists else None
        last = len(self._sentences) - 1
        if last in self._asides:
            last = self._asides.start - 1
        if last < self._start:
            return None
        sentence = self._sentences[last]
        if sentence.group == (parent.group if parent else None):
            for place in (last, last - 1):
                near = self._sentences[max(place, self._start)]
                if near.block == sentence.block and introduces(near.text):
                    return max(place, self._start)
        return parent.item if parent else None

    def _table(self, table: Table) -> None:
        lead_in = self._lead_in()
        group: int | None = None
        caption: tuple[str, ...] = ()
        band: tuple[str, ...] = ()
        unused: Paragraph | None = None
        for part in read_rows(table, self._table_headers):
            if isinstance(part, Band):
                if unused:
                    self._add(unused, [unused.text], None)
                unused = part.source
                # A table that opens with section I goes on to section II.
                if part.caption and not find_marker(unused.text):
                    caption = (unused.text,)
                else:
                    band, group = (unused.text,), None
                continue
            headings, unused = (*self._headings, *caption, *band), None
            if not isinstance(part, Record):
                self._read_cell([part], headings)
                continue
            if part.source.text:
                group = len(self._sentences) if group is None else group
                row = Sentence(
                    part.source.text,
                    headings,
                    next(self._numbers),
                    "row",
                    group,
                    lead_in,
                    part.step,
                    self._clause(),
                    part.source.page,
                    part.source.ocr,
                )
                self._sentences.append(row)
            if part.body:
                self._read_cell(part.body, (*headings, *filter(None, [part.heading])))
        if unused:
            self._add(unused, [unused.text], None)

    def _read_cell(self, blocks: Sequence[Block], headings: tuple[str, ...]) -> None:
        _Section(self._sentences, self._numbers, headings, self._title).read(unpack(blocks))

    def _read_asides(self, blocks: Sequence[Block]) -> None:
        """Beside an item they are a part of it, and they close no list."""
        if blocks:
            start = len(self._sentences)
            beside = _Section(self._sentences, self._numbers, self._headings, self._title)
            beside._stack.lists += [replace(top, pinned=True) for top in self._stack.lists[-1:]]
            beside.read(blocks)
            self._asides = range(start, len(self._sentences))

    def _clause(self) -> str:
        cited = any(heading.scheme == "legal" for heading in self._path)
        return self._stack.clause() if cited else ""

    def _add(self, source: Paragraph, texts: Sequence[str], owner: OpenList | None) -> None:
        block, headings = next(self._numbers), self._headings
        offset = 0
        for text in texts:
            turned = sum(turn <= offset + 2 for turn in source.turns)
            page = source.page and source.page + turned
            sentence = Sentence(text, headings, block, page=page, ocr=source.ocr)
            if owner:
                sentence = replace(
                    sentence,
                    kind="item",
                    group=owner.group,
                    lead_in=owner.lead_in,
                    step=owner.step,
                    clause=self._clause(),
                )
            self._sentences.append(sentence)
            offset += len(text) + 1


def _sentences_of(text: str) -> list[str]:
    """A run-in term, as in "Registro. El ejecutivo…", stays with the sentence that it names."""
    sentences = split_sentences(text)
    if len(sentences) > 1 and sentences[0].count(" ") < 3:
        sentences[:2] = [" ".join(sentences[:2])]
    return sentences


def _numbered(blocks: Sequence[Block | Heading]) -> Iterator[tuple[Marker, str]]:
    """Each numbered item and its text, up to the first heading."""
    for block in takewhile(lambda block: not isinstance(block, Heading), blocks):
        if isinstance(block, Paragraph) and (marker := find_marker(block.text)) and marker.label:
            yield marker, block.text[marker.length :]


def _next_items(marker: Marker, blocks: Sequence[Block | Heading]) -> Iterator[str]:
    """The texts of the items that go on from this marker."""
    for other, text in _numbered(blocks):
        if other.follows(marker):
            marker = other
            yield text


def _next_markers(blocks: Sequence[Block | Heading]) -> list[Marker]:
    """The next number of each style."""
    return list({marker.style: marker for marker, _ in reversed([*_numbered(blocks)])}.values())
