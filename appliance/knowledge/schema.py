"""The files and tables of a snapshot."""

FORMAT = "4"
DATABASE = "knowledge.sqlite"
VECTORS = "vectors.hnsw"
SNAPSHOTS = "snapshots"
ORIGINALS = "originals"
"""Beside `SNAPSHOTS` in `data`: a copy of each file that a snapshot quotes, named by content."""

POSITION_BITS = 24
"""A passage's id is its document's id, then its position: neighbours have neighbouring ids."""

TABLES = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL, title TEXT NOT NULL,
    version TEXT, dated TEXT, first_day TEXT, last_day TEXT, notice TEXT,
    sentences INTEGER NOT NULL, original TEXT NOT NULL, content TEXT NOT NULL
);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, text TEXT NOT NULL, headings TEXT NOT NULL, block INTEGER NOT NULL,
    kind TEXT NOT NULL, list INTEGER, lead_in INTEGER, step INTEGER NOT NULL, clause TEXT NOT NULL,
    page INTEGER, ocr INTEGER NOT NULL,
    caption TEXT NOT NULL, stems TEXT NOT NULL, caption_stems TEXT NOT NULL,
    nearby_stems TEXT NOT NULL, vector BLOB NOT NULL
);
CREATE INDEX passages_steps ON passages (id) WHERE step;
CREATE TABLE postings (stem TEXT, document INTEGER, passages BLOB, PRIMARY KEY (stem, document))
    WITHOUT ROWID;
CREATE TABLE stems (stem TEXT PRIMARY KEY, passages INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE spellings (written TEXT PRIMARY KEY, word TEXT NOT NULL, uses INTEGER NOT NULL)
    WITHOUT ROWID;
CREATE TABLE processes (id TEXT PRIMARY KEY, name TEXT NOT NULL, documents TEXT, row INTEGER);
CREATE TABLE columns (key TEXT PRIMARY KEY, label TEXT NOT NULL);
CREATE TABLE facts (process TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (process, key));
CREATE TABLE domains (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, description TEXT NOT NULL, examples TEXT NOT NULL,
    documents TEXT NOT NULL
);
CREATE TABLE arrays (name TEXT PRIMARY KEY, npy BLOB NOT NULL);
"""
