"""What every format is read into, before headings, lists and sentences are found."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from appliance.spanish.text import tidy

BULLET = "•"


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    """Tidy. An item starts with its number or with a bullet, whether typed or automatic."""
    level: int | None = None
    """The heading level that the file declares: 0 for its title, then 1, 2..."""
    bold: bool = False
    """All of it is."""
    size: float = 0
    """In points; 0 where the format has no sizes."""
    indent: float = 0
    """Of its first line, in points."""
    page: int | None = None
    turns: tuple[int, ...] = ()
    """The offsets in `text` at which a new page starts."""
    ocr: bool = False
    aside: bool = False
    """A note or a box beside the paragraph before it. The text goes on as if it were not there."""


@dataclass(frozen=True, slots=True, eq=False)
class Cell:
    """A merged cell is the same object in each place that it covers."""

    blocks: tuple["Block", ...] = ()

    @property
    def text(self) -> str:
        return " ".join(paragraph.text for paragraph in paragraphs_in(self.blocks))

    @property
    def bold(self) -> bool:
        return all(paragraph.bold for paragraph in paragraphs_in(self.blocks))


Row = tuple[Cell, ...]


@dataclass(frozen=True, slots=True)
class Table:
    rows: tuple[Row, ...]
    headed: bool = False
    """The file itself says that the first row names the columns."""


Block = Paragraph | Table


@dataclass(slots=True)
class Content:
    """One file, as its format's reader found it."""

    blocks: list[Block]
    margins: list[Block] = field(default_factory=list)
    """Running headers and footers, and front matter: read for version fields and a title only."""
    pages: int | None = None
    warnings: list[str] = field(default_factory=list)


def text_cell(text: str, bold: bool = False, page: int | None = None) -> Cell:
    lines = filter(None, map(tidy, text.splitlines()))
    return Cell(tuple(Paragraph(line, bold=bold, page=page) for line in lines))


def is_aside(block: object) -> bool:
    return isinstance(block, Paragraph) and block.aside


def filled(row: Iterable[Cell]) -> list[Cell]:
    """The cells that hold something, a merged one once."""
    return [cell for cell in dict.fromkeys(row) if cell.blocks]


def paragraphs_in(blocks: Iterable[Block]) -> Iterator[Paragraph]:
    for block in blocks:
        if isinstance(block, Paragraph):
            yield block
        else:
            for cell in filled(cell for row in block.rows for cell in row):
                yield from paragraphs_in(cell.blocks)
