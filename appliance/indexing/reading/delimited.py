"""CSV files, with whichever separator the spreadsheet that saved them uses."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from appliance.errors import ApplianceError
from appliance.indexing.reading.blocks import Content, Row, text_cell
from appliance.indexing.reading.decoding import read_text
from appliance.indexing.reading.grids import sheet_blocks


def read(path: Path) -> Content:
    return Content(list(sheet_blocks(read_grid(path))))


def read_grid(path: Path) -> list[Row]:
    """Every row, blank ones too, so that a row's place is its number in a spreadsheet."""
    text = read_text(path)
    if declared := re.match(r'"?sep=(.)"?\r?\n', text):
        text = text[declared.end() :]
    separator = declared[1] if declared else max(",;\t|", key=lambda mark: _regularity(text, mark))
    rows: list[Row] = []
    try:
        for record in _records(text, separator):
            rows.append(tuple(map(text_cell, record)))
    except csv.Error as error:
        raise ApplianceError(
            f"Row {len(rows) + 1} is not valid CSV ({error}). Check its quotes."
        ) from None
    return rows


def _records(text: str, separator: str, strict: bool = True) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _regularity(text: str, separator: str) -> tuple[int, int]:
    """How many rows agree on a number of columns. `csv.Sniffer` fails on a title above them."""
    widths = Counter(len(row) for row in _records(text[:50_000], separator, strict=False))
    return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))
