"""Excel workbooks: their visible cells, as they are displayed."""

import re
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Decimal, localcontext
from pathlib import Path

from openpyxl import Workbook, load_workbook
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.worksheet import Worksheet

from appliance.errors import ApplianceError
from appliance.indexing.reading.blocks import (
    Block,
    Cell,
    Content,
    Paragraph,
    Row,
    text_cell,
)
from appliance.indexing.reading.grids import sheet_blocks
from appliance.spanish.dates import write_date
from appliance.spanish.text import tidy

_MOST_CELLS = 2_000_000
_RANGE = re.compile(r"'?(?P<sheet>.+?)'?!(?P<cells>\$?[A-Z]+\$?\d+:\$?[A-Z]+\$?\d+)")
_UNNAMED = re.compile(r"(?:hoja|sheet) ?\d*", re.IGNORECASE)


def read(path: Path) -> Content:
    sheets, warnings = read_sheets(path)
    blocks: list[Block] = []
    for name, rows in sheets.items():
        if len(sheets) > 1 and (blocks or not _UNNAMED.fullmatch(name)):
            blocks.append(Paragraph(tidy(name), level=2))
        blocks += sheet_blocks(rows)
    named = [name for name in sheets if len(sheets) == 1 and not _UNNAMED.fullmatch(name)]
    return Content(blocks, [Paragraph(tidy(name)) for name in named], warnings=warnings)


def read_sheets(path: Path) -> tuple[dict[str, list[Row]], list[str]]:
    """The rows of each visible sheet that has any, from row 1, and what could not be read."""
    with path.open("rb") as file:
        values = load_workbook(file, data_only=True)
        formulas = load_workbook(file)
    sheets = {}
    warnings = []
    choices = _choices(values)
    for sheet in values.worksheets:
        if sheet.sheet_state != "visible" or _only_feeds(sheet, choices):
            continue
        if rows := _rows(sheet):
            sheets[sheet.title] = rows
        for (row, column), cell in formulas[sheet.title]._cells.items():
            shown = sheet.cell(row, column)
            unsaved = cell.data_type == "f" and shown.value is None and shown.data_type == "n"
            if unsaved or shown.data_type == "e":
                warnings.append(
                    f"Sheet {sheet.title}, cell {cell.coordinate} has a formula with no result. "
                    "Recalculate the workbook in Excel and save it."
                )
    return sheets, warnings[:10]


def _choices(book: Workbook) -> list[CellRange]:
    """The ranges from which drop-down lists on other sheets take their options."""
    sources = {
        rule.formula1.removeprefix("=")
        for sheet in book.worksheets
        for rule in sheet.data_validations.dataValidation
        if rule.type == "list" and rule.formula1
    }
    places = (book.defined_names[s].value if s in book.defined_names else s for s in sources)
    return [
        CellRange(found["cells"], title=found["sheet"].replace("''", "'"))
        for place in places
        if (found := _RANGE.fullmatch(place))
    ]


def _only_feeds(sheet: Worksheet, choices: list[CellRange]) -> bool:
    """Options with no header and nothing beside them say nothing."""
    ranges = [cells for cells in choices if cells.title == sheet.title]
    return bool(ranges) and all(
        any(cell.coordinate in cells for cells in ranges)
        for cell in sheet._cells.values()
        if cell.value is not None
    )


def _rows(sheet: Worksheet) -> list[Row]:
    hidden_columns = {
        column
        for size in sheet.column_dimensions.values()
        if size.hidden
        for column in range(size.min or 0, (size.max or 0) + 1)
    }
    # The stored cells only: formatting alone can stretch a sheet to a million rows.
    cells = {
        place: text_cell(_display(cell.value, cell.number_format), bool(cell.font.b))
        for place, cell in sheet._cells.items()
        if cell.value is not None and cell.data_type != "e" and place[1] not in hidden_columns
    }
    columns = sorted({column for _, column in cells})
    height = max((row for row, _ in cells), default=0)
    if height * len(columns) > _MOST_CELLS:
        raise ApplianceError(f"Sheet {sheet.title} has over {_MOST_CELLS:,} cells. Split it.")
    for merged in sheet.merged_cells.ranges:
        if first := cells.get((merged.min_row, merged.min_col)):
            cells.update(dict.fromkeys(merged.cells, first))
    # A filter hides rows only from whoever last used the sheet.
    hidden = {
        row
        for row, size in sheet.row_dimensions.items()
        if size.hidden and not sheet.auto_filter.ref
    }
    return [
        () if row in hidden else tuple(cells.get((row, column)) or Cell() for column in columns)
        for row in range(1, height + 1)
    ]


def _display(value: object, number_format: str) -> str:
    if isinstance(value, datetime) and value.time() != time():
        return f"{write_date(value)}, {value:%H:%M}"
    if isinstance(value, date):
        return write_date(value)
    if isinstance(value, time):
        return f"{value:%H:%M}"
    if isinstance(value, bool):
        return "Sí" if value else "No"
    if not isinstance(value, int | float):
        return str(value)
    pattern = re.sub(r"\[\$([^\]-]*)[^\]]*\]", r"\1", number_format.split(";")[0])
    pattern = re.sub(r"\[[^\]]*\]|[_*].", "", pattern)
    parts = re.fullmatch(r'((?:"[^"]*"|[^#0"])*)([#0,]+)(?:\.([0#]+))?([^#0]*)', pattern)
    if not parts:
        return f"{value:.15g}"
    before, whole, decimals, after = (re.sub(r'["\\]', "", part or "") for part in parts.groups())
    number = Decimal(f"{value:.15g}") * (100 if "%" in after else 1)
    with localcontext(rounding=ROUND_HALF_UP):
        digits = f"{number:{',' if ',' in whole else ''}.{len(decimals)}f}"
    return f"{before}{digits.zfill(whole.count('0'))}{after}"
