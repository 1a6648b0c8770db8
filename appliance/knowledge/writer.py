"""Writes a snapshot's two files into a folder."""

import io
import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import hnswlib
import numpy as np
from numpy.typing import NDArray

from appliance.knowledge import schema
from appliance.knowledge.documents import Document
from appliance.knowledge.passages import Domain, passage_id
from appliance.knowledge.processes import ProcessTable
from appliance.spanish.spelling import WORD
from appliance.spanish.text import fold
from appliance.spanish.vocabulary import Vocabulary

_BRACKETED = re.compile(r"\s*\([^()]*\)")
# In words. Every one is read by the reranker for each candidate.
_TITLE, _HEADING, _LEAD_IN = 8, 8, 16


def _captions(document: Document) -> list[str]:
    title = _clipped(_BRACKETED.sub("", document.title), _TITLE)
    made = []
    for position, sentence in enumerate(document.sentences):
        parts = [title, *(_clipped(heading, _HEADING) for heading in sentence.headings[-2:])]
        caption = ". ".join(part.rstrip(".:") for part in parts) + "."
        if (antecedent := document.antecedent(position)) is not None:
            caption += " " + _clipped(document.sentences[antecedent].text, _LEAD_IN)
        made.append(caption)
    return made


def _clipped(text: str, most: int) -> str:
    """Keeps both ends: a title's subject, like a lead-in's, often comes last."""
    parts = text.split()
    return text if len(parts) <= most else " ".join(parts[: most // 2] + parts[-most // 2 :])


class SnapshotWriter:
    def __init__(self, folder: Path, vocabulary: Vocabulary, dimensions: int) -> None:
        self._folder = folder
        self._vocabulary = vocabulary
        self._db = sqlite3.connect(folder / schema.DATABASE)
        self._db.executescript(schema.TABLES)
        self._vectors = hnswlib.Index(space="ip", dim=dimensions)
        self._vectors.init_index(max_elements=1, M=16, ef_construction=100)

    def add_document(self, path: str, document: Document, vectors: NDArray[np.float32]) -> int:
        edition, sentences = document.edition, document.sentences
        days = (edition.effective or edition.issued, edition.effective, edition.expires)
        source: int = self._db.execute(
            "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL, ?) RETURNING id",
            (path, document.title, edition.version, *(d and str(d) for d in days), len(sentences)),
        ).fetchone()[0]
        stems_of = self._vocabulary.stems
        stems = [stems_of(sentence.text) for sentence in sentences]
        frequency: Counter[str] = Counter()
        rows = []
        for position, (s, caption) in enumerate(zip(sentences, _captions(document), strict=True)):
            above = [*stems_of(" ".join((document.title, *s.headings)))]
            above += stems[s.lead_in] if s.lead_in is not None else []
            nearby = [
                stem
                for other in range(max(0, position - 2), min(len(sentences), position + 2))
                if other != position and sentences[other].headings == s.headings
                if sentences[other].block == s.block or s.kind == "text"
                for stem in stems[other]
            ]
            frequency.update({*stems[position], *above})
            rows.append((
                passage_id(source, position), s.text, "\n".join(s.headings), s.block, s.kind,
                s.group, s.lead_in, s.step, s.clause, s.page, s.ocr, caption,
                " ".join(stems[position]), " ".join(dict.fromkeys(above)),
                " ".join(dict.fromkeys(nearby)), vectors[position].astype(np.float16).tobytes(),
            ))  # fmt: skip
        self._db.executemany(f"INSERT INTO passages VALUES ({','.join('?' * 16)})", rows)
        self._db.executemany(
            "INSERT INTO lexicon (rowid, stems, caption_stems, nearby_stems) VALUES (?, ?, ?, ?)",
            [(row[0], *row[12:15]) for row in rows],
        )
        self._db.executemany(
            "INSERT INTO stems VALUES (?, ?)"
            " ON CONFLICT DO UPDATE SET passages = passages + excluded.passages",
            frequency.items(),
        )
        headings = {heading for sentence in sentences for heading in sentence.headings}
        self._add_spellings([document.title, *headings, *(s.text for s in sentences)])
        self._vectors.resize_index(self._vectors.element_count + len(rows))
        self._vectors.add_items(vectors, [row[0] for row in rows])
        return source

    def _add_spellings(self, texts: Iterable[str]) -> None:
        uses = Counter(
            word if word.isupper() and len(word) <= 5 else word.lower()
            for text in texts
            for word in WORD.findall(text)
        )
        self._db.executemany(
            "INSERT INTO spellings VALUES (?, ?, ?)"
            " ON CONFLICT DO UPDATE SET uses = uses + excluded.uses",
            [(written, fold(written), count) for written, count in uses.items()],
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

    def finish(self, meta: Mapping[str, str]) -> None:
        """`meta` holds `embedder` (its checksum), `dimensions`, `built_at` and `table` (a path)."""
        self._db.executemany(
            "INSERT INTO meta VALUES (?, ?)", {"format": schema.FORMAT, **meta}.items()
        )
        self._db.commit()
        self._db.close()
        self._vectors.save_index(str(self._folder / schema.VECTORS))
