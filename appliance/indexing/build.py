"""Writes the snapshot that a plan describes, reusing what the last one already holds."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from datetime import datetime, tzinfo
from pathlib import Path

from appliance.indexing.cache import CachedEmbedder
from appliance.indexing.digests import digest
from appliance.indexing.domains import listed, site_domains
from appliance.indexing.library import Library, Progress
from appliance.indexing.plan import Plan
from appliance.indexing.router import Example, fit_router
from appliance.inference.installed import Models
from appliance.knowledge.manifest import MANIFEST, Manifest, checksums
from appliance.knowledge.passages import Domain, Source
from appliance.knowledge.report import Remark
from appliance.knowledge.storage import flush, store
from appliance.knowledge.writer import SnapshotWriter

_ROUTER_SENTENCES, _SENTENCES_A_DOMAIN = 1500, 120


def build(
    folder: Path,
    plan: Plan,
    earlier: Path | None,
    library: Library,
    models: Models,
    progress: Progress,
    zone: tzinfo,
) -> Manifest:
    """`earlier` is an intact snapshot made by the same recipe."""
    with closing(SnapshotWriter(folder, plan.vocabulary, earlier)) as writer:
        sources = _write_documents(writer, plan, library, progress)
        titles = {key: (source.path, source.title) for key, source in sources.items()}
        domains = site_domains(plan.domains, plan.table, titles, plan.vocabulary)
        typed = [
            (number, text)
            for number, domain in enumerate(domains)
            for text in (domain.name, domain.description, *domain.examples)
            if text
        ]
        owner = digest(plan.embedder, typed)
        embedder = CachedEmbedder(models, library.cache, owner, lambda _: None)
        vectors = embedder.queries([text for _, text in typed])
        examples = [Example(*pair, v, True) for pair, v in zip(typed, vectors, strict=True)]
        examples += _sentence_examples(writer, domains, sources)
        writer.set_table(plan.table)
        writer.set_domains(domains, fit_router(examples, len(domains)))
        meta = {"built_at": datetime.now(zone).isoformat(), **plan.table_meta}
        writer.finish(plan.embedder, vectors.shape[1], meta)
    originals: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for version in filter(None, (*(term.version for term in plan.terms), plan.table_file)):
        originals[version.path] += (version.original,)
    manifest = Manifest(
        checksums=checksums(folder),
        recipe=plan.recipe,
        inputs=plan.inputs,
        originals=originals,
        embedded=frozenset({owner, *(library.content(term.version) for term in plan.terms)}),
        warnings=tuple(_unmatched_globs(plan)),
    )
    for name in manifest.checksums:
        flush(folder / name)
    store(folder / MANIFEST, manifest)
    return manifest


def _write_documents(
    writer: SnapshotWriter, plan: Plan, library: Library, progress: Progress
) -> dict[int, Source]:
    spare: dict[str, list[int]] = defaultdict(list)
    for key, content in writer.contents().items():
        spare[content].append(key)
    contents = [library.content(term.version) for term in plan.terms]
    reused = [spare[content].pop(0) if spare[content] else None for content in contents]
    for key in (key for keys in spare.values() for key in keys):
        writer.remove_document(key)
    sources: dict[int, Source] = {}
    total, done = reused.count(None), 0

    def advance(share: float) -> None:
        progress("Indexing", done + share, total)

    for term, content, found in zip(plan.terms, contents, reused, strict=True):
        if found is None:
            found = writer.add_document(content, *library.embed(term.version, advance))
            advance(1)
            done += 1
        sources[found] = term.source(found)
        writer.describe(sources[found])
    return sources


def _sentence_examples(
    writer: SnapshotWriter, domains: Sequence[Domain], sources: Mapping[int, Source]
) -> Iterator[Example]:
    """Evenly spaced through each domain's documents, in an order that no history affects."""
    most = max(2, min(_SENTENCES_A_DOMAIN, _ROUTER_SENTENCES // len(domains)))
    places = {key: place for place, key in enumerate(sources)}
    for number, domain in enumerate(domains):
        step, skip = sum(sources[key].sentences for key in domain.documents) // most + 1, 0
        for key in sorted(domain.documents, key=places.__getitem__):
            for position in range(skip, sources[key].sentences, step):
                yield Example(number, *writer.sentence(key, position), False)
            skip = (skip - sources[key].sentences) % step


def _unmatched_globs(plan: Plan) -> Iterator[Remark]:
    globs = [
        (f"config/domains/{key}.toml", "`documents`", glob)
        for key, domain in plan.domains.items()
        for glob in domain.documents
    ] + [
        (plan.table_meta["table"], f"Row {process.row}", glob.strip())
        for process in plan.table.processes
        for glob in (process.documents or "").split(";")
        if glob.strip()
    ]
    for file, place, glob in globs:
        if not any(listed(term.version.path, [glob]) for term in plan.terms):
            text = f'{place} names "{glob}", which matches no document. Correct it.'
            yield Remark(path=file, text=text)
