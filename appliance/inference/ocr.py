"""Reading the Spanish text in an image, with the `tesseract` program."""

import io
import os
import subprocess
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from appliance.errors import ApplianceError

if TYPE_CHECKING:
    from PIL.Image import Image

TIME_LIMIT_SECONDS = 120
_REMEDY = "Install the packages tesseract-ocr and tesseract-ocr-spa."


class OcrMissingError(ApplianceError):
    """Tesseract or its Spanish data is not installed."""


@dataclass(frozen=True, slots=True)
class OcrWord:
    """A word in pixels. Its top and bottom are its line's, so that a line's words align."""

    text: str
    left: int
    top: int
    right: int
    bottom: int
    line: int
    confidence: float
    """From 0 to 100."""


def recognise_words(image: "Image") -> list[OcrWord]:
    """The words of an image, in reading order."""
    words = []
    line = top = bottom = 0
    for record in _run_tesseract(image).splitlines()[1:]:
        level, *_, left, y, width, height, confidence, text = record.split("\t")
        if level == "4":
            line, top, bottom = line + 1, int(y), int(y) + int(height)
        elif text.strip():
            right = int(left) + int(width)
            words.append(OcrWord(text, int(left), top, right, bottom, line, float(confidence)))
    return words


def recognise_text(image: "Image") -> str:
    """The text of an image, a line for each printed line."""
    lines = groupby(recognise_words(image), key=lambda word: word.line)
    return "\n".join(" ".join(word.text for word in words) for _, words in lines)


def _run_tesseract(image: "Image") -> str:
    pixels = io.BytesIO()
    image.convert("L").save(pixels, "PPM")
    try:
        done = subprocess.run(
            ["tesseract", "stdin", "stdout", "-l", "spa", "tsv"],
            input=pixels.getvalue(),
            capture_output=True,
            timeout=TIME_LIMIT_SECONDS,
            # Its threads spin against each other on a busy server.
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
            check=False,
        )
    except FileNotFoundError:
        raise OcrMissingError(f"Scans need OCR, and tesseract is missing. {_REMEDY}") from None
    except subprocess.TimeoutExpired:
        raise ApplianceError(
            f"OCR of one image took over {TIME_LIMIT_SECONDS} s. Scan it again, more cleanly."
        ) from None
    complaint = " ".join(done.stderr.decode(errors="replace").split())
    if "language 'spa'" in complaint:
        raise OcrMissingError(f"Scans need OCR, and tesseract has no Spanish data. {_REMEDY}")
    if done.returncode:
        raise ApplianceError(f"OCR failed ({complaint[-200:]}). Scan the page again.")
    return done.stdout.decode()
