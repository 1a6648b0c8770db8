"""The words and rules of one PDF page, from its text layer."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from appliance.indexing.reading.page_layout import Word
from appliance.indexing.reading.ruled_tables import Rule
from appliance.spanish.text import tidy

# PDFium gives a hyphen at a line's end as one of these two characters, with no break after it.
_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")
_SPELLED_OUT = str.maketrans(
    {"\x02": "-", "\ufffe": "-", "ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff", "ﬃ": "ffi"}
)
_NOTE_CALL = re.compile(r"\(?\d{1,3}\)?[,/]?$")
_BOLD_FONT = re.compile(rb"(?i)bold|black|heavy|demi")
_THICKEST_RULE = 3

Box = tuple[float, float, float, float]


@dataclass(slots=True)
class PageMarks:
    height: float
    words: list[Word] = field(default_factory=list)
    across: list[Rule] = field(default_factory=list)
    down: list[Rule] = field(default_factory=list)
    pictured: float = 0
    """The share of the page that images cover."""
    drawn: int = 0
    """How many shapes it has."""
    ocr: bool = False
    doubtful: bool = False
    """OCR was unsure of many of its words."""


def read_marks(page: Any) -> PageMarks:
    """The page is turned so that most of its text is upright; watermarks and stamps are not."""
    found = list(_words(page.get_textpage()))
    angles = Counter(angle for angle, _ in found if angle % 90 == 0)
    upright = max(angles, key=angles.__getitem__, default=0)
    turn = pdfium.PdfMatrix().rotate(upright, ccw=False).scale(1, -1)
    left, top, right, bottom = turn.on_rect(*page.get_bbox())
    turn = turn.translate(-left, -top)
    marks = PageMarks(bottom - top)
    a, b, c, d, e, f = turn.get()
    for angle, word in found:
        if angle == upright:
            x0, x1 = a * word.left + c * word.top + e, a * word.right + c * word.bottom + e
            y0, y1 = b * word.left + d * word.top + f, b * word.right + d * word.bottom + f
            box = min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
            marks.words.append(Word(word.text, *box, word.size, word.bold))
    area = max((right - left) * (bottom - top), 1)
    for kind, shape, matrix in _shapes(
        page.raw, turn, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject
    ):
        box = matrix.on_rect(*_bounds(shape))
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            marks.pictured += (box[2] - box[0]) * (box[3] - box[1]) / area
        elif not _add_rule(marks, box):
            marks.drawn += 1
            for side in _strokes(shape, matrix):
                _add_rule(marks, side)
    return marks


def _words(text_page: Any) -> Iterator[tuple[int, Word]]:
    """Each word's angle, and the word in the page's own coordinates."""
    handle, count = text_page.raw, text_page.count_chars()
    text = text_page.get_text_range()
    if len(text) != count:
        text = "".join(chr(raw.FPDFText_GetUnicode(handle, i) or 32) for i in range(count))
    first, last, matrix = raw.FS_RECTF(), raw.FS_RECTF(), raw.FS_MATRIX()
    font = ctypes.create_string_buffer(128)

    def size_at(place: int) -> float:
        raw.FPDFText_GetMatrix(handle, place, matrix)
        return float(raw.FPDFText_GetFontSize(handle, place)) * math.hypot(matrix.c, matrix.d)

    for match in _WORD.finditer(text):
        start, end = match.span()
        if call := _NOTE_CALL.search(text, start, end):
            # A footnote's call is set smaller than the word before it or after it.
            beside = start if call.start() > start else min(end + 1, count - 1)
            small = size_at(end - 1) < 0.8 * size_at(beside)
            if small and (call.start() > start or call[0].startswith("(")):
                end = call.start()
        word = tidy(text[start:end].translate(_SPELLED_OUT))
        if not word:
            continue
        size = size_at(start)
        raw.FPDFText_GetLooseCharBox(handle, start, first)
        raw.FPDFText_GetLooseCharBox(handle, end - 1, last)
        raw.FPDFText_GetFontInfo(handle, start, font, len(font), None)
        # A font with no bold face is thickened by outlining its letters.
        mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(handle, start))
        angle = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 10) * 10 % 360
        yield (
            angle,
            Word(
                word,
                min(first.left, last.left),
                max(first.top, last.top),
                max(first.right, last.right),
                min(first.bottom, last.bottom),
                round(size * 2) / 2,
                bool(_BOLD_FONT.search(font.value)) or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
            ),
        )


def _shapes(holder: Any, matrix: Any, count: Any, get: Any) -> Iterator[tuple[int, Any, Any]]:
    """Paths and images, each with the matrix that places it, those inside forms included."""
    for place in range(count(holder)):
        shape = get(holder, place)
        kind = raw.FPDFPageObj_GetType(shape)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            inner = _matrix(shape).multiply(matrix)
            yield from _shapes(
                shape, inner, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject
            )
        elif kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            yield kind, shape, matrix


def _matrix(shape: Any) -> Any:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(shape, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


def _bounds(shape: Any) -> list[float]:
    sides = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(shape, *sides)
    return [side.value for side in sides]


def _strokes(path: Any, outer: Any) -> Iterator[Box]:
    """The box of each straight piece of a path that is outlined rather than filled."""
    filled, stroked, x, y = ctypes.c_int(), ctypes.c_int(), ctypes.c_float(), ctypes.c_float()
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    if not stroked.value:
        return
    matrix = _matrix(path).multiply(outer)
    points = []
    for place in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, place)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append((raw.FPDFPathSegment_GetType(segment), *matrix.on_point(x.value, y.value)))
    for (_, x0, y0), (kind, x1, y1) in pairwise(points):
        if kind == raw.FPDF_SEGMENT_LINETO:
            yield min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _add_rule(marks: PageMarks, box: Box) -> bool:
    left, top, right, bottom = box
    if min(right - left, bottom - top) > _THICKEST_RULE:
        return False
    if right - left > bottom - top:
        marks.across.append(Rule((top + bottom) / 2, left, right))
    else:
        marks.down.append(Rule((left + right) / 2, top, bottom))
    return True
