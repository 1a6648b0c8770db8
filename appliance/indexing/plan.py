"""Everything that a snapshot is made from, and the digests that say what has to be redone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import Stemmer

from appliance.indexing.digests import code_digest, digest
from appliance.indexing.succession import NOTICES, Term
from appliance.indexing.versions import Version
from appliance.knowledge.processes import ProcessTable
from appliance.knowledge.schema import FORMAT
from appliance.settings.domains import DomainSettings
from appliance.spanish.vocabulary import Vocabulary

_PASSAGE_CODE = (
    "spanish.text",
    "spanish.spelling",
    "spanish.markers",
    "knowledge.captions",
    "knowledge.documents",
    "knowledge.postings",
    "knowledge.schema",
    "knowledge.writer",
    "indexing.vectors",
)
_ROUTER_CODE = ("indexing.build", "indexing.domains", "indexing.router", "routing.classifier")


@dataclass(frozen=True)
class Plan:
    terms: Sequence[Term]
    table_file: Version | None
    domains: Mapping[str, DomainSettings]
    vocabulary: Vocabulary
    embedder: str

    @property
    def table(self) -> ProcessTable:
        return (self.table_file and self.table_file.reading.table) or ProcessTable({}, ())

    @property
    def table_meta(self) -> dict[str, str]:
        file = self.table_file
        return {
            "table": file.path if file else "",
            "table_original": file.original if file else "",
            "table_notice": NOTICES["last_good_table"] if file and file.held else "",
        }

    @cached_property
    def recipe(self) -> str:
        """Of the vocabulary only the stop words count: the rest is applied to questions."""
        stemming = sorted(self.vocabulary.stop), Stemmer.version()
        return digest(FORMAT, self.embedder, stemming, code_digest(*_PASSAGE_CODE))

    @cached_property
    def inputs(self) -> str:
        domains = {
            k: (d.name, d.description, d.examples, d.documents) for k, d in self.domains.items()
        }
        sources = [(term.source(), term.version.reading.content) for term in self.terms]
        code = code_digest(*_ROUTER_CODE)
        return digest(self.recipe, code, domains, sources, self.table, self.table_meta)
