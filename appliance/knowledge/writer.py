"""Writes a snapshot's two files into a folder."""

import errno
import io
import json
import shutil
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import hnswlib
import numpy as np
from numpy.typing import NDArray

from appliance.knowledge import schema
from appliance.knowledge.captions import captions
from appliance.knowledge.documents import Document
from appliance.knowledge.passages import Domain, Source, passage_id
from appliance.knowledge.postings import postings_of
from appliance.knowledge.processes import ProcessTable
from appliance.spanish.spelling import WORD
from appliance.spanish.text import fold
from appliance.spanish.vocabulary import Vocabulary

# A removed vector stays in the graph and slows its search, until they are this share of it.
_MOST_REMOVED = 0.2
_GRAPH_BATCH = 4096


class SnapshotWriter:
    """Starts empty, or from a copy of the snapshot in `earlier`, keeping its documents."""

    def __init__(self, folder: Path, vocabulary: Vocabulary, earlier: Path | None) -> None:
        self._folder = folder
        self._vocabulary = vocabulary
        self._earlier = earlier
        self._added: list[int] = []
        self._removed: list[int] = []
        for name in (schema.DATABASE, schema.VECTORS):
            (folder / name).touch(mode=0o600)
        if earlier:
            shutil.copyfile(earlier / schema.DATABASE, folder / schema.DATABASE)
        self._db = sqlite3.connect(folder / schema.DATABASE)
        # An unfinished folder is never served, so it needs no journal.
        self._db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        if earlier:
            for table in ("meta", "processes", "columns", "facts", "domains", "arrays"):
                self._db.execute(f"DELETE FROM {table}")
        else:
            self._db.executescript(schema.TABLES)

    def close(self) -> None:
        self._db.close()

    def contents(self) -> dict[int, str]:
        """The key that each document was added under, by its id."""
        return dict(self._db.execute("SELECT id, content FROM documents"))

    def add_document(self, content: str, document: Document, vectors: NDArray[np.float32]) -> int:
        """Its passages. `describe` then says which version of which file they are."""
        sentences = document.sentences
        source: int = self._db.execute(
            "INSERT INTO documents (path, title, sentences, original, content)"
            " VALUES ('', ?, ?, '', ?) RETURNING id",
            (document.title, len(sentences), content),
        ).fetchone()[0]
        stems_of = self._vocabulary.stems
        stems = [stems_of(sentence.text) for sentence in sentences]
        rows = []
        for position, (s, caption) in enumerate(zip(sentences, captions(document), strict=True)):
            above = [*stems_of(" ".join((document.title, *s.headings)))]
            above += stems[s.lead_in] if s.lead_in is not None else []
            nearby = [
                stem
                for other in range(max(0, position - 2), min(len(sentences), position + 2))
                if other != position and sentences[other].headings == s.headings
                if sentences[other].block == s.block or s.kind == "text"
                for stem in stems[other]
            ]
            rows.append((
                passage_id(source, position), s.text, "\n".join(s.headings), s.block, s.kind,
                s.group, s.lead_in, s.step, s.clause, s.page, s.ocr, caption,
                " ".join(stems[position]), " ".join(dict.fromkeys(above)),
                " ".join(dict.fromkeys(nearby)), vectors[position].astype(np.float16).tobytes(),
            ))  # fmt: skip
        self._db.executemany(f"INSERT INTO passages VALUES ({','.join('?' * 16)})", rows)
        self._db.executemany(
            "INSERT INTO postings VALUES (?, ?, ?)",
            [(stem, source, packed) for stem, packed in self._postings(source).items()],
        )
        self._count_words(source, +1)
        self._added += (row[0] for row in rows)
        return source

    def describe(self, source: Source) -> None:
        days = (day and str(day) for day in (source.dated, source.first_day, source.last_day))
        self._db.execute(
            "UPDATE documents SET path = ?, version = ?, dated = ?, first_day = ?, last_day = ?,"
            " notice = ?, original = ? WHERE id = ?",
            (source.path, source.version, *days, source.notice, source.original, source.id),
        )

    def remove_document(self, source: int) -> None:
        self._count_words(source, -1)
        self._db.executemany(
            "DELETE FROM postings WHERE stem = ? AND document = ?",
            [(stem, source) for stem in self._postings(source)],
        )
        self._removed += (key for (key,) in self._db.execute(f"SELECT id {_passages_of(source)}"))
        self._db.execute(f"DELETE {_passages_of(source)}")
        self._db.execute("DELETE FROM documents WHERE id = ?", (source,))

    def sentence(self, source: int, position: int) -> tuple[str, NDArray[np.float32]]:
        sql = "SELECT text, vector FROM passages WHERE id = ?"
        text, vector = self._db.execute(sql, (passage_id(source, position),)).fetchone()
        return text, np.frombuffer(vector, np.float16).astype(np.float32)

    def _postings(self, source: int) -> dict[str, bytes]:
        sql = f"SELECT id, stems, caption_stems, nearby_stems {_passages_of(source)}"
        return postings_of((key, columns) for key, *columns in self._db.execute(sql))

    def _count_words(self, source: int, sign: int) -> None:
        """Add a document's stems and spellings to the totals, or take them away."""
        sql = f"SELECT text, headings, stems || ' ' || caption_stems {_passages_of(source)}"
        rows = self._db.execute(sql).fetchall()
        frequency = Counter(stem for _, _, stems in rows for stem in set(stems.split()))
        self._db.executemany(
            "INSERT INTO stems VALUES (?, ?)"
            " ON CONFLICT DO UPDATE SET passages = passages + excluded.passages",
            [(stem, sign * count) for stem, count in frequency.items()],
        )
        title = self._db.execute("SELECT title FROM documents WHERE id = ?", (source,)).fetchone()
        headings = {heading for _, path, _ in rows for heading in path.split("\n")}
        uses = _spellings([*title, *headings, *(text for text, _, _ in rows)])
        self._db.executemany(
            "INSERT INTO spellings VALUES (?, ?, ?)"
            " ON CONFLICT DO UPDATE SET uses = uses + excluded.uses",
            [(written, fold(written), sign * count) for written, count in uses.items()],
        )

    def set_table(self, table: ProcessTable) -> None:
        self._db.executemany("INSERT INTO columns VALUES (?, ?)", table.labels.items())
        for p in table.processes:
            self._db.execute(
                "INSERT INTO processes VALUES (?, ?, ?, ?)", (p.id, p.name, p.documents, p.row)
            )
            self._db.executemany(
                "INSERT INTO facts VALUES (?, ?, ?)", [(p.id, *fact) for fact in p.facts.items()]
            )

    def set_domains(self, domains: Sequence[Domain], router: Mapping[str, NDArray[Any]]) -> None:
        self._db.executemany(
            "INSERT INTO domains VALUES (?, ?, ?, ?, ?)",
            [
                (d.id, d.name, d.description, json.dumps(d.examples), json.dumps([*d.documents]))
                for d in domains
            ],
        )
        for name, array in router.items():
            np.save(saved := io.BytesIO(), array, allow_pickle=False)
            self._db.execute("INSERT INTO arrays VALUES (?, ?)", (name, saved.getvalue()))

    def finish(self, embedder: str, dimensions: int, meta: Mapping[str, str]) -> None:
        """`meta` holds `built_at`, `table` (a path), `table_original` and `table_notice`."""
        stamp = {"format": schema.FORMAT, "embedder": embedder, "dimensions": str(dimensions)}
        self._db.executemany("INSERT INTO meta VALUES (?, ?)", {**stamp, **meta}.items())
        self._db.execute("DELETE FROM stems WHERE passages = 0")
        self._db.execute("DELETE FROM spellings WHERE uses = 0")
        self._db.commit()
        graph, file = self._graph(dimensions), self._folder / schema.VECTORS
        graph.save_index(str(file))
        if file.stat().st_size != graph.index_file_size():  # hnswlib ignores a failed write.
            raise OSError(errno.ENOSPC, "The disk did not take the whole file", str(file))

    def _graph(self, dimensions: int) -> Any:
        graph, new = hnswlib.Index(space="ip", dim=dimensions), self._added
        (live,) = self._db.execute("SELECT coalesce(sum(sentences), 0) FROM documents").fetchone()
        if self._earlier:
            graph.load_index(str(self._earlier / schema.VECTORS))
        if self._earlier and live > (1 - _MOST_REMOVED) * (graph.element_count + len(new)):
            graph.resize_index(graph.element_count + len(new))
            for key in self._removed:
                graph.mark_deleted(key)
        else:
            graph = hnswlib.Index(space="ip", dim=dimensions)
            graph.init_index(max_elements=max(live, 1), M=16, ef_construction=100)
            new = [key for (key,) in self._db.execute("SELECT id FROM passages")]
        for start in range(0, len(new), _GRAPH_BATCH):
            rows = self._db.execute(
                "SELECT id, vector FROM passages WHERE id IN (SELECT value FROM json_each(?))",
                (json.dumps(new[start : start + _GRAPH_BATCH]),),
            )
            keys, blobs = zip(*rows, strict=True)
            vectors = np.frombuffer(b"".join(blobs), np.float16).reshape(len(keys), dimensions)
            graph.add_items(vectors.astype(np.float32), keys)
        return graph


def _passages_of(source: int) -> str:
    return f"FROM passages WHERE id >= {passage_id(source, 0)} AND id < {passage_id(source + 1, 0)}"


def _spellings(texts: Iterable[str]) -> Counter[str]:
    return Counter(
        word if word.isupper() and len(word) <= 5 else word.lower()
        for text in texts
        for word in WORD.findall(text)
    )
