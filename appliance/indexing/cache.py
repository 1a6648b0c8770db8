"""Every reading and vector, saved as it is made, so that a stopped run resumes."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import numpy as np

from appliance.indexing.digests import digest
from appliance.indexing.readings import SENTENCES, Reading
from appliance.inference.encoders import Embedder, Floats
from appliance.inference.installed import Models
from appliance.knowledge.documents import Sentence
from appliance.knowledge.storage import private_folder

CACHE = "cache"
_TABLES = """
PRAGMA auto_vacuum = FULL;
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS readings (
    original TEXT, reader TEXT, conditions TEXT, reading TEXT, sentences BLOB,
    PRIMARY KEY (original, reader)
);
CREATE TABLE IF NOT EXISTS vectors (key INTEGER PRIMARY KEY, vector BLOB);
CREATE TABLE IF NOT EXISTS uses (owner TEXT, batch TEXT, keys BLOB, PRIMARY KEY (owner, batch));
"""
_AMONG = "IN (SELECT value FROM json_each(?))"
# Enough texts to keep every core busy, and only seconds of work to lose.
_BATCH = 256


class Cache:
    def __init__(self, data: Path) -> None:
        file = private_folder(data / CACHE) / "cache.sqlite"
        file.touch(mode=0o600)
        self._db = sqlite3.connect(file)
        self._db.executescript(_TABLES)
        self.embedded = 0

    def close(self) -> None:
        self._db.close()

    def reading(self, original: str, reader: str) -> tuple[Reading, str] | None:
        """With the conditions under which it was made."""
        sql = "SELECT reading, conditions FROM readings WHERE original = ? AND reader = ?"
        row = self._db.execute(sql, (original, reader)).fetchone()
        return (Reading.model_validate_json(row[0]), row[1]) if row else None

    def sentences(self, original: str, reader: str) -> tuple[Sentence, ...]:
        sql = "SELECT sentences FROM readings WHERE original = ? AND reader = ?"
        (packed,) = self._db.execute(sql, (original, reader)).fetchone()
        return SENTENCES.validate_json(zlib.decompress(packed))

    def save_reading(
        self, original: str, reader: str, conditions: str, reading: Reading, sentences: bytes
    ) -> None:
        row = (original, reader, conditions, reading.model_dump_json(), sentences)
        with self._db:
            self._db.execute("INSERT OR REPLACE INTO readings VALUES (?, ?, ?, ?, ?)", row)

    def vectors(
        self,
        owner: str,
        space: str,
        texts: Sequence[str],
        embed: Callable[[Sequence[str]], Floats],
        advance: Callable[[float], None],
    ) -> Floats:
        """By text, so an edit embeds only the sentences that it touched."""
        keys = {text: _key(space, text) for text in texts}
        packed = np.array([*keys.values()], np.int64).tobytes()
        sql = f"SELECT key, vector FROM vectors WHERE key {_AMONG}"
        found = dict(self._db.execute(sql, (json.dumps([*keys.values()]),)))
        missing = [text for text, key in keys.items() if key not in found]
        self._db.execute(
            "INSERT OR IGNORE INTO uses VALUES (?, ?, ?)", (owner, digest(packed), packed)
        )
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            vectors = zip(batch, embed(batch).astype(np.float16), strict=True)
            made = {keys[text]: vector.tobytes() for text, vector in vectors}
            with self._db:
                self._db.executemany("INSERT INTO vectors VALUES (?, ?)", made.items())
            found |= made
            self.embedded += len(batch)
            advance((start + len(batch)) / len(missing))
        self._db.commit()
        rows = np.frombuffer(b"".join(found[keys[text]] for text in texts), np.float16)
        return rows.astype(np.float32).reshape(len(texts), -1)

    def prune(
        self, originals: Collection[str], readers: Collection[str], owners: Collection[str]
    ) -> None:
        """Drop everything that is not listed."""
        live = (json.dumps([*owners]),)
        with self._db:
            self._db.execute(
                f"DELETE FROM readings WHERE original NOT {_AMONG} OR reader NOT {_AMONG}",
                (json.dumps([*originals]), json.dumps([*readers])),
            )
            dropped = self._db.execute(
                f"DELETE FROM uses WHERE owner NOT {_AMONG} RETURNING keys", live
            ).fetchall()
            if dropped:
                unused = {key for (keys,) in dropped for key in memoryview(keys).cast("q")}
                for (keys,) in self._db.execute("SELECT keys FROM uses").fetchall():
                    unused.difference_update(memoryview(keys).cast("q"))
                sql = f"DELETE FROM vectors WHERE key {_AMONG}"
                self._db.execute(sql, (json.dumps([*unused]),))


class CachedEmbedder(Embedder):
    """Has no network of its own. It loads the real embedder only for a text never seen."""

    def __init__(
        self, models: Models, cache: Cache, owner: str, advance: Callable[[float], None]
    ) -> None:
        self.checksum = models.checksums["embedder"]
        self._models = models
        self._cache = cache
        self._owner = owner
        self._advance = advance

    def queries(self, texts: Sequence[str]) -> Floats:
        return self._cached("query", texts, lambda new: self._models.embedder.queries(new))

    def passages(self, texts: Sequence[str]) -> Floats:
        return self._cached("passage", texts, lambda new: self._models.embedder.passages(new))

    def _cached(
        self, kind: str, texts: Sequence[str], embed: Callable[[Sequence[str]], Floats]
    ) -> Floats:
        space = f"{self.checksum} {kind}"
        return self._cache.vectors(self._owner, space, texts, embed, self._advance)


def _key(space: str, text: str) -> int:
    hashed = hashlib.blake2b(f"{space} {text}".encode(), digest_size=8)
    return int.from_bytes(hashed.digest(), "big", signed=True)
