"""Reading the process table from a CSV file or a workbook."""

from collections.abc import Sequence
from pathlib import Path

from appliance.errors import ApplianceError
from appliance.indexing.reading.blocks import Row, filled
from appliance.indexing.reading.faults import explained
from appliance.knowledge.processes import STANDARD_COLUMNS, Process, ProcessTable
from appliance.spanish.text import words

_ID, _NAME, _DOCUMENTS = "proceso_id", "nombre_proceso", "documentos"
_FILLERS = {"de", "del", "la", "el"}
_KEYS = {frozenset(key.split("_")): key for key in (_ID, _NAME, _DOCUMENTS, *STANDARD_COLUMNS)}
# Taken only when no column has the full name.
_SHORT_KEYS = {
    _ID: ("id", "clave", "clave_proceso", "codigo", "codigo_proceso"),
    _NAME: ("nombre", "proceso"),
    _DOCUMENTS: ("documento",),
    "area_responsable": ("area",),
    "tiempo_promedio_resolucion": ("tiempo_resolucion", "tiempo_promedio"),
    "canal_atencion": ("canal", "canales_atencion"),
    "nivel_criticidad": ("criticidad",),
}


def read_process_table(path: Path) -> ProcessTable:
    """Raises ApplianceError, naming the file and the row, for anything that is ambiguous."""
    try:
        with explained(path):
            return _find_table(_sheets(path))
    except ApplianceError as error:
        raise ApplianceError(f"{path.name}: {error}") from None


def _sheets(path: Path) -> list[list[Row]]:
    if path.suffix.lower() != ".xlsx":
        from appliance.indexing.reading.delimited import read_grid

        return [read_grid(path)]
    from appliance.indexing.reading.workbook import read_sheets

    sheets, warnings = read_sheets(path)
    if warnings:
        raise ApplianceError(warnings[0])
    return list(sheets.values())


def _find_table(sheets: Sequence[Sequence[Row]]) -> ProcessTable:
    starts = []
    for rows in sheets:
        headers = (place for place, row in enumerate(rows) if {_ID, _NAME} <= set(_keys(row)))
        if (place := next(headers, None)) is not None:
            starts.append((rows, place))
    if not starts:
        raise ApplianceError(f"No row has the headers {_ID} and {_NAME}. Add them above the data.")
    if len(starts) > 1:
        raise ApplianceError("Several sheets hold a process table. Hide or remove all but one.")
    return _read_table(*starts[0])


def _keys(header: Row) -> list[str]:
    names = [[word for word in words(cell.text) if word not in _FILLERS] for cell in header]
    keys = [_KEYS.get(frozenset(name), "_".join(name)) for name in names]
    for key, short_keys in _SHORT_KEYS.items():
        short = next((short for short in short_keys if short in keys), None)
        if short and key not in keys:
            keys[keys.index(short)] = key
    return keys


def _read_table(rows: Sequence[Row], start: int) -> ProcessTable:
    keys = _keys(rows[start])
    if twice := [key for key in keys if key and keys.count(key) > 1]:
        raise ApplianceError(f"Row {start + 1} has the column {twice[0]} twice. Rename one.")
    processes: dict[str, Process] = {}
    for number, row in enumerate(rows[start + 1 :], start + 2):
        cells = filled(row)
        # Blank rows, repeated headers, and notes or group titles on a row of their own.
        if (
            not cells
            or _keys(row) == keys
            or (len(cells) == 1 and " " in cells[0].text and cells[0] is row[0])
        ):
            continue
        process = _process(row, keys, number)
        if other := processes.get(process.id.casefold()):
            raise ApplianceError(
                f'Rows {other.row} and {number} have the same {_ID}, "{process.id}". Change one.'
            )
        processes[process.id.casefold()] = process
    labels = {
        key: cell.text
        for key, cell in zip(keys, rows[start], strict=True)
        if key not in ("", _ID, _NAME, _DOCUMENTS)
    }
    return ProcessTable(labels, tuple(processes.values()))


def _process(row: Row, keys: Sequence[str], number: int) -> Process:
    values = {}
    for column, cell in enumerate(row):
        key = keys[column] if column < len(keys) else ""
        if cell.blocks and not key and any(keys[:column]):
            raise ApplianceError(
                f'Row {number} has "{cell.text[:40]}" in column {column + 1}, which has no header. '
                "Name the column, or put quotes around a value that holds the separator."
            )
        if cell.blocks and key:
            values[key] = cell.text
    for required in (_ID, _NAME):
        if required not in values:
            raise ApplianceError(f"Row {number} has no {required}. Fill it in or remove the row.")
    identifier, name = values.pop(_ID), values.pop(_NAME)
    documents = values.pop(_DOCUMENTS, None)
    return Process(identifier, name, values, documents, number)
