"""Which domains a message calls by name."""

from collections import Counter
from collections.abc import Iterable, Sequence

from appliance.knowledge.passages import IMPLICIT_DOMAIN, Domain
from appliance.knowledge.query import Term
from appliance.spanish.text import stem, words
from appliance.spanish.vocabulary import Vocabulary

NAMED = 0.4
"""Half of a name, said outright or by a synonym, is enough: "cancelar" for a cancellation."""


class Names:
    def __init__(self, domains: Iterable[Domain], vocabulary: Vocabulary) -> None:
        self.stems: dict[str, frozenset[str]] = {}
        for domain in domains:
            said = [word for word in words(domain.name) if word not in vocabulary.stop]
            telling = [word for word in said if word not in vocabulary.generic] or said
            implicit = domain.id == IMPLICIT_DOMAIN and not domain.examples
            self.stems[domain.id] = frozenset(() if implicit else map(stem, telling))
        self._uses = Counter(stem for name in self.stems.values() for stem in name)

    def shares(self, terms: Sequence[Term]) -> dict[str, float]:
        """How much of each name the terms say. A word that several names share counts for less."""
        said = {s: 0.8 for term in terms for synonym in term.synonyms for s in synonym}
        said |= {term.stem: 1.0 for term in terms}
        return {
            key: sum(said.get(s, 0.0) / self._uses[s] for s in name)
            / (sum(1 / self._uses[s] for s in name) or 1)
            for key, name in self.stems.items()
        }

    def named(self, terms: Sequence[Term]) -> list[str]:
        """Most fully named first."""
        shares = self.shares(terms)
        return sorted(
            (k for k, share in shares.items() if share >= NAMED), key=lambda k: -shares[k]
        )
