"""A published snapshot, open for reading."""

import copy
import io
import json
import sqlite3
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import hnswlib
import numpy as np
from numpy.typing import NDArray

from appliance.errors import ApplianceError, UnavailableError
from appliance.knowledge import schema
from appliance.knowledge.manifest import intact_manifest
from appliance.knowledge.passages import NEVER, Domain, Source
from appliance.knowledge.processes import Process, ProcessTable

_REBUILD = "Run `appliance index`."
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_IOERR)


class Snapshot:
    """Holds what is small in memory. Both files stay readable even once they are deleted."""

    def __init__(self, folder: Path, embedder: str) -> None:
        self.name = folder.name
        self._originals = folder.parent.with_name(schema.ORIGINALS)
        self._lock = threading.Lock()
        self._faults: list[str] = []  # Shared with the copies that `with_moves` makes.
        if intact_manifest(folder) is None:
            raise ApplianceError(f"The index in {folder} is damaged or incomplete. {_REBUILD}")
        try:
            uri = f"{(folder / schema.DATABASE).as_uri()}?mode=ro&immutable=1"
            self._db = sqlite3.connect(uri, uri=True, check_same_thread=False)
            self.meta: dict[str, str] = dict(self.rows("SELECT key, value FROM meta"))
            if (self.meta["format"], self.meta["embedder"]) != (schema.FORMAT, embedder):
                raise ApplianceError(f"The index was built with other models or code. {_REBUILD}")
            self.vectors = hnswlib.Index(space="ip", dim=int(self.meta["dimensions"]))
            self.vectors.load_index(str(folder / schema.VECTORS))
            self.vectors.set_ef(700)  # At 400, recall@20 was 0.974 on 120,000 passages.
            self.sources = {row[0]: _source(row) for row in self.rows("SELECT * FROM documents")}
            self.table = self._table()
            self.domains = {
                key: Domain(key, name, about, (*json.loads(examples),), frozenset(json.loads(ids)))
                for key, name, about, examples, ids in self.rows("SELECT * FROM domains")
            }
            self.arrays: dict[str, NDArray[Any]] = {
                name: np.load(io.BytesIO(npy), allow_pickle=False)
                for name, npy in self.rows("SELECT name, npy FROM arrays")
            }
        except (sqlite3.DatabaseError, RuntimeError) as error:
            raise ApplianceError(f"The index in {folder} is damaged: {error}. {_REBUILD}") from None
        self.size = sum(source.sentences for source in self.sources.values())

    def rows(self, sql: str, parameters: Sequence[object] | Mapping[str, object] = ()) -> list[Any]:
        with self._lock:
            try:
                return self._db.execute(sql, parameters).fetchall()
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                    self._faults.append(f"The index {self.name} is damaged: {error}. {_REBUILD}")
                    self.check()
                raise

    def check(self) -> None:
        """Once damage has been met, nothing more is answered from this snapshot."""
        if self._faults:
            raise UnavailableError(self._faults[0])

    @property
    def table_notice(self) -> str | None:
        """A warning, in Spanish, that goes with every answer from the process table."""
        return self.meta["table_notice"] or None

    def original(self, source: Source) -> Path:
        """A copy of the file that this version was read from, whatever the corpus holds now."""
        return self._originals / source.original

    def original_table(self) -> Path | None:
        return self._originals / self.meta["table_original"] if self.table.processes else None

    def with_moves(self, moved: Mapping[str, str | None]) -> "Snapshot":
        """The same files, with each listed path renamed, or out of use if it maps to None."""
        other = copy.copy(self)
        other.sources = {key: _moved(source, moved) for key, source in self.sources.items()}
        if moved.get(self.meta["table"], "") is None:
            other.table = ProcessTable({}, ())
        return other

    def spellings(self) -> dict[str, str]:
        """Each folded word of the corpus with its commonest spelling, commonest first."""
        written: dict[str, str] = {}
        for word, spelling in self.rows("SELECT word, written FROM spellings ORDER BY uses DESC"):
            written.setdefault(word, spelling)
        return written

    def _table(self) -> ProcessTable:
        facts: dict[str, dict[str, str]] = {}
        for process, key, value in self.rows("SELECT * FROM facts ORDER BY rowid"):
            facts.setdefault(process, {})[key] = value
        return ProcessTable(
            labels=dict(self.rows("SELECT key, label FROM columns ORDER BY rowid")),
            processes=tuple(
                Process(key, name, facts.get(key, {}), documents, row)
                for key, name, documents, row in self.rows("SELECT * FROM processes ORDER BY row")
            ),
        )


def _source(row: Sequence[Any]) -> Source:
    dated, first, last = (date.fromisoformat(day) if day else None for day in row[4:7])
    return Source(row[0], row[1], row[2], row[3], dated, first, last, *row[7:10])


def _moved(source: Source, moved: Mapping[str, str | None]) -> Source:
    path = moved.get(source.path, source.path)
    return replace(source, last_day=NEVER) if path is None else replace(source, path=path)
