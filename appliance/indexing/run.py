"""One run of `appliance index`."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray

from appliance.errors import ApplianceError
from appliance.indexing.domains import site_domains
from appliance.indexing.reading.files import is_ignored, read_document
from appliance.indexing.reading.process_table import read_process_table
from appliance.indexing.router import Example, fit_router
from appliance.indexing.vectors import sentence_vectors
from appliance.inference.installed import Models
from appliance.knowledge.documents import Document
from appliance.knowledge.processes import ProcessTable
from appliance.knowledge.schema import POINTER
from appliance.knowledge.writer import SnapshotWriter
from appliance.settings.domains import load_domains
from appliance.settings.site import Site
from appliance.spanish.vocabulary import Vocabulary

_ROUTER_SENTENCES, _SENTENCES_A_DOMAIN = 1500, 120


@dataclass
class Report:
    documents: int = 0
    skipped: dict[str, str] = field(default_factory=dict)


def index(site: Site, models: Models) -> Report:
    report = Report()
    vocabulary = Vocabulary(site.config)
    embedder = models.embedder
    now = datetime.now(UTC)
    folder = site.data / "snapshots" / now.strftime("%Y%m%dT%H%M%S%f")
    folder.mkdir(parents=True)
    writer = SnapshotWriter(folder, vocabulary, embedder.dimensions)
    table, table_path = ProcessTable({}, ()), ""
    read: dict[int, tuple[str, Document, NDArray[np.float32]]] = {}
    for file in sorted(site.corpus.rglob("*")):
        path = file.relative_to(site.corpus).as_posix()
        if not file.is_file() or is_ignored(file):
            continue
        if path.lower() in ("procesos.csv", "procesos.xlsx"):
            table, table_path = read_process_table(file), path
            continue
        try:
            document = read_document(file)
        except ApplianceError as error:
            report.skipped[path] = str(error)
            continue
        vectors = sentence_vectors(document, embedder)
        read[writer.add_document(path, document, vectors)] = (path, document, vectors)
    titles = {key: (path, document.title) for key, (path, document, _) in read.items()}
    domains = site_domains(load_domains(site.config), table, titles, vocabulary)
    if not domains:
        raise ApplianceError(f"{site.corpus} holds no readable document. Put your policies there.")
    examples = []
    for number, domain in enumerate(domains):
        typed = [text for text in (domain.name, domain.description, *domain.examples) if text]
        examples += [
            Example(number, text, vector, True)
            for text, vector in zip(typed, embedder.queries(typed), strict=True)
        ]
        sentences = [
            Example(number, sentence.text, vector, False)
            for key in sorted(domain.documents)
            for sentence, vector in zip(read[key][1].sentences, read[key][2], strict=True)
        ]
        most = max(2, min(_SENTENCES_A_DOMAIN, _ROUTER_SENTENCES // len(domains)))
        examples += sentences[:: len(sentences) // most + 1]
    writer.set_table(table)
    writer.set_domains(domains, fit_router(examples, len(domains)))
    writer.finish(
        {
            "embedder": embedder.checksum,
            "dimensions": str(embedder.dimensions),
            "built_at": now.isoformat(),
            "table": table_path,
        }
    )
    draft = folder.with_suffix(".pointer")
    draft.write_text(folder.name, encoding="utf-8")
    draft.replace(folder.with_name(POINTER))
    report.documents = len(read)
    return report
