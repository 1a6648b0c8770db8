"""Weighs the evidence on what a message is about, and asks the model when that is unsure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from appliance.errors import UnavailableError
from appliance.inference.language_model import Chosen, LanguageModel
from appliance.knowledge.query import Query
from appliance.knowledge.search import Hit
from appliance.knowledge.snapshot import Snapshot
from appliance.routing import opinion
from appliance.routing.classifier import domain_scores, familiarity
from appliance.routing.names import Names
from appliance.settings.calibration import Calibration, Features, log_share, probability, shares
from appliance.spanish.text import words
from appliance.spanish.vocabulary import Vocabulary

SURE = 0.7
PLAUSIBLE = 0.02
_MOST_CANDIDATES = 4
_USUAL_WORK_TALK = 3.0


@dataclass(frozen=True, slots=True)
class Route:
    domains: dict[str, float]
    """The probability of each, likeliest first, given that the message is in scope."""
    in_scope: float
    domain_features: dict[str, Features]
    scope_features: Features
    model_called: bool = False
    opinion: Chosen | None = None
    """None when the model was not called, or failed."""
    hint: Features = field(default_factory=dict)

    @property
    def domain(self) -> str | None:
        return next(iter(self.domains)) if self.in_scope >= 0.5 else None

    @property
    def confidence(self) -> float:
        """The probability that `domain` is right."""
        return self.in_scope * self.domains[self.domain] if self.domain else 1 - self.in_scope

    @property
    def plausible(self) -> list[str]:
        return [
            k for n, (k, share) in enumerate(self.domains.items()) if not n or share > PLAUSIBLE
        ]


@dataclass(frozen=True, slots=True)
class Router:
    snapshot: Snapshot
    vocabulary: Vocabulary
    names: Names
    calibration: Calibration

    def by_evidence(self, query: Query, hits: Sequence[Hit], previous: str | None) -> Route:
        """`previous` is the domain of the question that this one follows."""
        arrays, domains = self.snapshot.arrays, self.snapshot.domains
        scores = domain_scores(arrays, query.text, query.vector).tolist()
        named, named_in_ask = self.names.shares(query.terms), self.names.shares(query.asked)
        sharpness = float(arrays["sharpness"])
        documented = sum(bool(domain.documents) for domain in domains.values())
        features = {}
        for (key, domain), score in zip(domains.items(), scores, strict=True):
            found = sum(hit.share for hit in hits if hit.passage.source.id in domain.documents)
            # Retrieval can say nothing for or against a domain that has no documents.
            retrieval = log_share(found * documented) if domain.documents else 0.0
            features[key] = {
                "classifier" if domain.examples else "classifier_untaught": sharpness * score,
                "retrieval": retrieval,
                "retrieval_if_strong": retrieval * hits[0].features["all_nearby"] if hits else 0.0,
                "undocumented": bool(documented and not domain.documents),
                "named": named[key] * bool(documented),
                "named_in_ask": named_in_ask[key] * bool(documented),
                "previous": key == previous,
            }
        return self._route(features, self._scope_features(query, hits, max(named.values())))

    def with_model(self, route: Route, query: Query, model: LanguageModel) -> Route:
        candidates = route.plausible[:_MOST_CANDIDATES]
        actions = [opinion.ASK] * (route.in_scope > 0.1) + [opinion.OFF_TOPIC] * (
            route.in_scope < 0.9
        )
        said = words(query.ask)
        factual = self.snapshot.table.processes and any(
            cues.found_in(said)
            for cues in (*self.vocabulary.cues.values(), *self.vocabulary.loose_cues.values())
        )
        kinds = [opinion.FACTS, opinion.STEPS, opinion.BOTH] if factual else [opinion.STEPS]
        domains = self.snapshot.domains
        entities = dict.fromkeys(domains[key].name for key in self.names.named(query.terms)[:3])
        try:
            chosen = opinion.ask_model(
                model, query.text, domains, candidates, actions, kinds, [*entities]
            )
        except UnavailableError:
            return replace(route, model_called=True)

        def lean(choice: str, option: str) -> float:
            """Above 0 when the model gives the option more than an even share."""
            options = chosen.probabilities[choice]
            return log_share(options[option] * len(options)) if option in options else 0.0

        features = {
            key: {**evidence, "model": lean("dominio", key)}
            for key, evidence in route.domain_features.items()
        }
        scope = {
            **route.scope_features,
            "model": lean("accion", opinion.ASK) - lean("accion", opinion.OFF_TOPIC),
        }
        hint = {
            "facts": lean("tipo_consulta", opinion.FACTS),
            "steps": lean("tipo_consulta", opinion.STEPS),
        }
        return replace(self._route(features, scope), model_called=True, opinion=chosen, hint=hint)

    def _route(self, features: dict[str, Features], scope: Features) -> Route:
        chances = zip(features, shares(self.calibration.domain, [*features.values()]), strict=True)
        domains = dict(sorted(chances, key=lambda pair: -pair[1]))
        return Route(domains, probability(self.calibration.scope, scope), features, scope)

    def _scope_features(self, query: Query, hits: Sequence[Hit], named: float) -> Features:
        arrays, work_talk = self.snapshot.arrays, self.calibration.work_talk
        # A town hall's own examples sound little like a bank's, and its messages need not either.
        taught = any(domain.examples for domain in self.snapshot.domains.values())
        usual = work_talk(arrays["examples"].mean(axis=0).tolist()) if taught else _USUAL_WORK_TALK
        allowance = max(0.0, _USUAL_WORK_TALK - usual)
        examples = float((arrays["examples"] @ query.vector).max(initial=0.0))
        passages = max((hit.features["cosine"] for hit in hits), default=0.0)
        known = sum(term.known for term in query.terms) / (len(query.terms) + 0.5)
        matched = max((hit.features["matched"] for hit in hits), default=0.0)
        covered = max((hit.features["all_nearby"] for hit in hits), default=0.0)
        return {
            "work_talk": work_talk(query.vector.tolist()) + allowance,
            "nearest": max(examples, passages),
            "nearest_example": examples * taught,
            "familiar": familiarity(arrays, query.text),
            "no_documents": not hits,
            "known": known,
            "matched": matched,
            "covered": covered,
            "strong_passage": matched * covered * passages,
            "named": named,
            "follows": query.follows,
            "length": math.log1p(len(query.terms)),
            "no_subject": not query.terms,
        }
