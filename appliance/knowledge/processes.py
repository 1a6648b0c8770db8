"""The process table: one row of exact facts for each process."""

from collections.abc import Mapping
from dataclasses import dataclass

STANDARD_COLUMNS = (
    "area_responsable",
    "tiempo_promedio_resolucion",
    "canal_atencion",
    "nivel_criticidad",
)


@dataclass(frozen=True, slots=True)
class Process:
    id: str
    name: str
    facts: Mapping[str, str]
    """By column key (`area_responsable`), further columns too. Empty cells are left out."""
    documents: str | None
    """The glob in the `documentos` column."""
    row: int
    """As a spreadsheet numbers it."""


@dataclass(frozen=True, slots=True)
class ProcessTable:
    labels: Mapping[str, str]
    """Each fact column's header as it was typed, by key, in the file's order."""
    processes: tuple[Process, ...]
