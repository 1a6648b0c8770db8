"""The audit chain for other tools, with the text of the turns that are still kept."""

import csv
import json
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from appliance.records.audit import SIGNED, entries
from appliance.records.database import Records
from appliance.records.verification import entries_with_turns

_STORED = (*SIGNED, "signature", "conversation_id", "outcome", "domain", "message")
COLUMNS = (*_STORED, "response", "sources")


def exported(records: Records, since: str = "", before: str = "9") -> Iterator[dict[str, Any]]:
    for row in entries_with_turns(records, entries.c.at >= since, entries.c.at < before):
        reply = row["reply"] or {}
        yield {name: row[name] for name in _STORED} | {
            "details": json.loads(row["details"]),
            "response": reply.get("response"),
            "sources": reply.get("sources"),
        }


def write_json_lines(rows: Iterable[dict[str, Any]], file: TextIO) -> None:
    file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def write_csv(rows: Iterable[dict[str, Any]], file: TextIO) -> None:
    # Every cell is quoted: where the separator is a semicolon, a bare one would start a new cell.
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    writer.writerows([cell(row[name]) for name in COLUMNS] for row in rows)


def cell(value: object) -> str:
    """Text that a spreadsheet will not run as a formula."""
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
