"""Exact questions to the process table, by parameterised SQL."""

import json
from dataclasses import dataclass
from typing import Literal

from appliance.knowledge.processes import Process
from appliance.knowledge.snapshot import Snapshot
from appliance.spanish.values import hours

ID_COLUMN = "proceso_id"
TIME_COLUMN = "tiempo_promedio_resolucion"


@dataclass(frozen=True, slots=True)
class FactQuery:
    columns: tuple[str, ...]
    processes: tuple[str, ...] = ()
    """Empty for a question across processes."""
    where: tuple[str, tuple[str, ...]] | None = None
    """A column, and the values that it may have."""
    extreme: Literal["slowest", "fastest"] | None = None


def find_facts(snapshot: Snapshot, query: FactQuery) -> list[Process]:
    """The matching rows, each with only the columns asked for."""
    column, values = query.where or (None, ())
    rows = snapshot.rows(
        """
        SELECT p.id, p.name, p.documents, p.row, json_group_object(f.key, f.value)
        FROM processes p
        JOIN (SELECT * FROM facts UNION ALL SELECT id, :id, id FROM processes) f ON f.process = p.id
        WHERE f.key IN (SELECT value FROM json_each(:columns))
          AND (:processes = '[]' OR p.id IN (SELECT value FROM json_each(:processes)))
          AND (:column IS NULL OR p.id IN (
              SELECT process FROM facts
              WHERE key = :column AND value IN (SELECT value FROM json_each(:values))
          ))
        GROUP BY p.id ORDER BY p.row
        """,
        {
            "columns": json.dumps(query.columns),
            "processes": json.dumps(query.processes),
            "id": ID_COLUMN,
            "column": column,
            "values": json.dumps(values),
        },
    )
    found = [
        Process(key, name, json.loads(facts), glob, row) for key, name, glob, row, facts in rows
    ]
    if query.extreme is None:
        return found
    timed = [(t, p) for p in found if (t := hours(p.facts.get(TIME_COLUMN, ""))) is not None]
    pick = max if query.extreme == "slowest" else min
    extreme = pick((time for time, _ in timed), default=None)
    return [process for time, process in timed if time == extreme]
