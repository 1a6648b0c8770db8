"""Which domains a message calls by name."""

from collections import Counter
from collections.abc import Sequence

from appliance.knowledge.passages import IMPLICIT_DOMAIN, Domain
from appliance.knowledge.postings import JOINED, in_sentence
from appliance.knowledge.query import Term
from appliance.knowledge.schema import POSITION_BITS
from appliance.knowledge.snapshot import Snapshot
from appliance.spanish.text import stem, words
from appliance.spanish.vocabulary import Vocabulary

NAMED = 0.5
"""One word that is the domain's own reaches this; one that every policy uses does not."""
_ENOUGH = 1.8


class Names:
    def __init__(self, snapshot: Snapshot, vocabulary: Vocabulary) -> None:
        names = {key: _telling(domain, vocabulary) for key, domain in snapshot.domains.items()}
        uses = Counter(s for name in names.values() for s in name)
        self.stems = {key: frozenset(name) for key, name in names.items()}
        self._weights = {
            key: {
                s: (0.3 + _ownership(snapshot, snapshot.domains[key], s)) / uses[s] + 0.3 * (not n)
                for n, s in enumerate(name)
            }
            for key, name in names.items()
        }
        self._ids = {
            process.id: frozenset(vocabulary.stems(process.id))
            for process in snapshot.table.processes
            if not process.id.isdigit() and any(map(str.isdigit, process.id))
        }

    def shares(self, terms: Sequence[Term]) -> dict[str, float]:
        """How fully the terms say each name, from 0 to 1."""
        said = {s: 0.8 for term in terms for synonym in term.synonyms for s in synonym}
        said |= {term.stem: 1.0 for term in terms}
        shares = {
            key: sum(said.get(s, 0.0) * weight for s, weight in name.items())
            / (min(_ENOUGH, sum(name.values())) or 1)
            for key, name in self._weights.items()
        }
        shares |= dict.fromkeys(self.by_id(terms), 1.0)
        return {key: min(1.0, share) for key, share in shares.items()}

    def by_id(self, terms: Sequence[Term]) -> list[str]:
        typed = {term.stem for term in terms}
        return [key for key, code in self._ids.items() if code <= typed]

    def named(self, terms: Sequence[Term]) -> list[str]:
        """Most fully named first."""
        shares = self.shares(terms)
        return sorted((k for k in shares if shares[k] >= NAMED), key=lambda k: -shares[k])


def _telling(domain: Domain, vocabulary: Vocabulary) -> list[str]:
    if domain.id == IMPLICIT_DOMAIN and not domain.examples:
        return []
    said = [word for word in words(domain.name) if word not in vocabulary.stop]
    plain = vocabulary.generic | vocabulary.filler
    return [*dict.fromkeys(map(stem, [word for word in said if word not in plain] or said))]


def _ownership(snapshot: Snapshot, domain: Domain, name_stem: str) -> float:
    """The share of the sentences with this stem that are in the domain's documents."""
    sql = f"SELECT {JOINED} FROM postings WHERE stem = ? GROUP BY stem"
    ids = [key for (packed,) in snapshot.rows(sql, (name_stem,)) for key in in_sentence(packed)]
    return (sum(key >> POSITION_BITS in domain.documents for key in ids) + 5) / (len(ids) + 5)
