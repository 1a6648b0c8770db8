"""Works out a site's domains, and the documents that each claims."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from appliance.knowledge.passages import IMPLICIT_DOMAIN, Domain
from appliance.knowledge.processes import ProcessTable
from appliance.settings.domains import DomainSettings
from appliance.spanish.text import fold
from appliance.spanish.vocabulary import Vocabulary


def site_domains(
    configured: Mapping[str, DomainSettings],
    table: ProcessTable,
    documents: Mapping[int, tuple[str, str]],
    vocabulary: Vocabulary,
) -> list[Domain]:
    """`documents` gives the path and the title of each source id."""
    rows = {process.id: process for process in table.processes}
    names = {key: process.name for key, process in rows.items()}
    for key, settings in configured.items():
        names[key] = settings.name or names.get(key, key)
    by_title = _match_titles(names, documents, vocabulary)
    domains = []
    for key, name in names.items():
        settings = configured.get(key, DomainSettings())
        cell = rows[key].documents if key in rows else None
        globs = [*settings.documents, *(cell.split(";") if cell else ())]
        claimed = {k for k, (path, _) in documents.items() if listed(path, globs)}
        ids = frozenset(claimed if globs else by_title[key])
        domains.append(Domain(key, name, settings.description, settings.examples, ids))
    rest = frozenset(documents).difference(*(domain.documents for domain in domains))
    # The router needs a domain, even on a site that has been emptied on purpose.
    if rest or not domains:
        own = next((domain for domain in domains if domain.id == IMPLICIT_DOMAIN), None)
        own = own or Domain(IMPLICIT_DOMAIN, "Otros documentos", "", (), frozenset())
        domains = [domain for domain in domains if domain.id != IMPLICIT_DOMAIN]
        domains.append(replace(own, documents=own.documents | rest))
    return domains


def listed(path: str, globs: Sequence[str]) -> bool:
    """A glob may also name a folder, or a file without its extension."""
    for glob in globs:
        glob = fold(glob).replace("\\", "/").replace("**/", "*").removeprefix("corpus/").rstrip("/")
        if any(fnmatchcase(fold(path), glob + ending) for ending in ("", "/*", ".*")):
            return True
    return False


def _match_titles(
    names: Mapping[str, str], documents: Mapping[int, tuple[str, str]], vocabulary: Vocabulary
) -> dict[str, set[int]]:
    """A document goes to the names that its title or file name holds best, if half or more."""
    stems = {key: set(vocabulary.stems(name)) for key, name in names.items()}
    uses = Counter(stem for name in stems.values() for stem in name)
    matched: dict[str, set[int]] = {key: set() for key in names}
    for source, (path, title) in documents.items():
        held = set(vocabulary.stems(f"{title} {PurePosixPath(path).with_suffix('')}"))
        share = {
            key: sum(1 / uses[s] for s in name & held) / sum(1 / uses[s] for s in name)
            for key, name in stems.items()
            if name & held
        }
        for key, value in share.items():
            if value >= max(0.5, 0.8 * max(share.values())):
                matched[key].add(source)
    return matched
