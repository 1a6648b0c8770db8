"""The words and rules of a scanned page."""

import re
from itertools import groupby
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from appliance.indexing.reading.page_layout import Word
from appliance.indexing.reading.pdf_page import PageMarks
from appliance.indexing.reading.ruled_tables import Rule
from appliance.inference.ocr import OcrWord, recognise_words
from appliance.spanish.text import tidy

_SCALE = 300 / 72
_MOST_PIXELS = 5000
# Below this mean confidence, a line is a signature, a stamp or a logo.
_LEGIBLE = 50
# A page is reported when over this share of its words are under this confidence.
_DOUBTFUL_SHARE, _SURE = 0.1, 80
_SHORTEST_RULE = 28
_THICKEST_RULE = 3


def read_scan(page: Any) -> PageMarks:
    """The first legible reading of the page, which may have been scanned on its side."""
    scale = min(_SCALE, _MOST_PIXELS / max(page.get_size()))
    image = page.render(scale=scale, grayscale=True).to_pil().convert("L")
    for angle in (0, 180, 90, 270):
        marks, legible = _read(_straightened(image.rotate(angle, expand=True)), scale)
        if legible:
            return marks
    return PageMarks(image.height / scale, ocr=True)


def _straightened(image: Image.Image) -> Image.Image:
    """Turned to the small angle at which its ink falls most sharply into rows."""
    ink = image.reduce(4).point(lambda shade: 255 - shade)

    def sharpness(tenths: int) -> float:
        rows = np.asarray(ink.rotate(tenths / 10, Image.Resampling.BILINEAR)).sum(
            axis=1, dtype=float
        )
        return float(np.square(np.diff(rows)).sum())

    rough = max(sorted(range(-40, 41, 5), key=abs), key=sharpness)
    tenths = max(sorted(range(rough - 3, rough + 4), key=abs), key=sharpness)
    return image.rotate(tenths / 10, Image.Resampling.BICUBIC, fillcolor=255) if tenths else image


def _read(image: Image.Image, scale: float) -> tuple[PageMarks, bool]:
    pixels = np.array(image)
    dark = pixels < 0.85 * np.median(pixels[::8, ::8])
    # Rules are rubbed out once found, since they are misread as letters.
    across, down = _take_rules(dark, pixels, scale), _take_rules(dark.T, pixels.T, scale)
    found = recognise_words(Image.fromarray(pixels))
    lines = [list(words) for _, words in groupby(found, key=lambda word: word.line)]
    kept = [word for line in lines if _confidence(line) >= _LEGIBLE for word in line]
    # A line's height depends on its letters, so all are given the page's usual size.
    size = median(word.bottom - word.top for word in kept) / scale if kept else 0
    words = []
    for word in kept:
        middle = (word.top + word.bottom) / 2 / scale
        box = word.left / scale, middle - size / 2, word.right / scale, middle + size / 2
        if text := _mended(tidy(word.text)):
            words.append(Word(text, *box, size, bold=False))
    marks = PageMarks(image.height / scale, words, across, down, ocr=True)
    marks.doubtful = sum(w.confidence < _SURE for w in found) > _DOUBTFUL_SHARE * len(found)
    upright = size < 4 * median((w.right - w.left) / len(w.text) for w in words) if words else False
    return marks, not found or (upright and _confidence(found) >= 60)


def _mended(word: str) -> str:
    """The Roman I is read as l or as a bar, and so are the remains of a rule."""
    if re.fullmatch(r"[IVXl|]+\.-?|[IVXl]{2,}", word):
        return re.sub(r"[l|]", "I", word)
    return word.strip("|")


def _confidence(words: list[OcrWord]) -> float:
    return sum(word.confidence for word in words) / len(words)


def _take_rules(dark: NDArray[np.bool_], pixels: NDArray[np.uint8], scale: float) -> list[Rule]:
    """The long thin runs of ink along the first axis's rows, whitened in `pixels`."""
    changes = np.diff(np.pad(dark, ((0, 0), (1, 1))).astype(np.int8), axis=1)
    rows, starts = np.nonzero(changes == 1)
    ends = np.nonzero(changes == -1)[1]
    long = ends - starts > _SHORTEST_RULE * scale
    reach = round(_THICKEST_RULE * scale / 2)
    rules = []
    for row, start, end in zip(rows[long], starts[long], ends[long], strict=True):
        around = dark[max(row - reach, 0) : row + reach + 1, start:end]
        if around[0].mean() < 0.5 and around[-1].mean() < 0.5:
            rules.append(Rule(float(row / scale), float(start / scale), float(end / scale)))
            pixels[max(row - 2, 0) : row + 3, start:end] = 255
    return rules
