"""The kept copies of the corpus's files, each read and embedded at most once."""

import shutil
import subprocess
from collections.abc import Callable
from concurrent.futures import Future
from functools import cached_property

from appliance.indexing.cache import Cache, CachedEmbedder
from appliance.indexing.corpus import File, keep
from appliance.indexing.digests import digest
from appliance.indexing.parser import Parsed, Parser
from appliance.indexing.reading import files
from appliance.indexing.readings import Reading
from appliance.indexing.refusals import refusal
from appliance.indexing.vectors import sentence_vectors
from appliance.indexing.versions import Version
from appliance.inference.encoders import Floats
from appliance.inference.installed import Models
from appliance.knowledge.documents import Document
from appliance.knowledge.schema import ORIGINALS
from appliance.settings.site import Site

Progress = Callable[[str, float, int], None]
"""Told the stage, how many of its files are done, and how many there are."""


def reader(as_table: bool) -> str:
    return f"{'table' if as_table else 'document'} {files.READER_VERSION}"


class Library:
    def __init__(self, site: Site, models: Models) -> None:
        self.cache = Cache(site.data)
        self.originals = site.data / ORIGINALS
        self.parsed = 0
        self._models = models
        self._limits = site.settings.indexing
        self._parser = Parser(self._limits)
        self._copied: set[str] = set()
        self._read: dict[tuple[str, bool], Reading] = {}
        self._reading: dict[tuple[str, bool], Future[Parsed]] = {}

    def close(self) -> None:
        self._parser.close()
        self.cache.close()

    def take_in(self, file: File) -> File:
        """Keep a copy of it, and start reading it if that is needed."""
        if file.original is None:
            return file
        known = self._known(file.original, file.is_table)
        if not (known and known.fault) and not (self.originals / file.original).exists():
            self._copied.add(file.original)
            file = keep(file, self.originals)
        if file.original and not known:
            self._start(file.original, file.is_table)
        return file

    def is_new(self, file: File) -> bool:
        return (file.original, file.is_table) in self._reading

    def reading(self, original: str, as_table: bool) -> Reading:
        if known := self._known(original, as_table):
            return known
        reading, sentences = self._start(original, as_table).result()
        del self._reading[original, as_table]
        self.parsed += 1
        self._read[original, as_table] = reading
        if reading.fault and original in self._copied:
            (self.originals / original).unlink(missing_ok=True)  # It may be customers' data.
        if not reading.passing:
            conditions = self._conditions(reading)
            self.cache.save_reading(original, reader(as_table), conditions, reading, sentences)
        return reading

    def content(self, version: Version) -> str:
        """The same for two versions exactly when their passages and vectors would be."""
        return digest(self._models.checksums["embedder"], version.reading.content, version.title)

    def embed(self, version: Version, advance: Callable[[float], None]) -> tuple[Document, Floats]:
        document = Document(version.title, self.cache.sentences(version.original, reader(False)))
        embedder = CachedEmbedder(self._models, self.cache, self.content(version), advance)
        return document, sentence_vectors(document, embedder)

    def _start(self, original: str, as_table: bool) -> Future[Parsed]:
        if (original, as_table) not in self._reading:
            future = self._parser.submit(self.originals / original, as_table)
            self._reading[original, as_table] = future
        return self._reading[original, as_table]

    def _known(self, original: str, as_table: bool) -> Reading | None:
        key = original, as_table
        if key not in self._read and (cached := self.cache.reading(original, reader(as_table))):
            reading, conditions = cached
            if conditions == self._conditions(reading) and not refusal(reading, self._limits):
                self._read[key] = reading
        return self._read.get(key)

    def _conditions(self, reading: Reading) -> str:
        """What could make the same file read better. Nothing, if it was read in full."""
        if reading.fault:
            return digest(self._limits, self._ocr_languages)
        return digest(self._ocr_languages) if any("OCR" in w for w in reading.warnings) else ""

    @cached_property
    def _ocr_languages(self) -> bytes | None:
        if not (program := shutil.which("tesseract")):
            return None
        return subprocess.run([program, "--list-langs"], capture_output=True, check=False).stdout
