"""Reranks what the search found, and states the probability that it answers the question."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from appliance.inference.encoders import Reranker
from appliance.knowledge.passages import Passage
from appliance.knowledge.query import Query
from appliance.knowledge.search import Hit
from appliance.settings.calibration import Calibration, Features, log_share, probability, shares

ROUNDS = (2, 4, 8)
"""How many candidates have been reranked after each round."""
_WORTH_A_ROUND = 0.02
"""The chance that the answer so far is wrong, times that of a later candidate being the best."""
_NEGLIGIBLE = 0.003


@dataclass(frozen=True, slots=True)
class Candidate:
    passage: Passage
    features: Features
    share: float
    """The probability that it is the best of the candidates."""


@dataclass(frozen=True, slots=True)
class Judgement:
    candidates: list[Candidate]
    """Best first."""
    features: Features
    probability: float


@dataclass(frozen=True, slots=True)
class Gate:
    reranker: Reranker | None
    calibration: Calibration

    def judge(self, query: Query, hits: Sequence[Hit], domains: Mapping[int, float]) -> Judgement:
        """`domains` gives the probability of each document's domain."""
        hits = [hit for rank, hit in enumerate(hits) if rank < 2 or hit.share > _NEGLIGIBLE]
        judgement = Judgement([], {}, 0.0)
        evidence: list[Features] = []
        for depth in ROUNDS:
            batch, unread = hits[len(evidence) : depth], hits[len(evidence) :]
            doubt = (1 - judgement.probability) * sum(hit.share for hit in unread)
            if not batch or (evidence and doubt < _WORTH_A_ROUND):
                break
            texts = [hit.passage.headed for hit in batch]
            logits = self.reranker.score(query.text, texts) if self.reranker else [0.0] * len(texts)
            evidence += [
                {
                    **hit.features,
                    "reranker": float(logit),
                    "first_stage": log_share(hit.share),
                    "domain": log_share(domains[hit.passage.source.id]),
                }
                for hit, logit in zip(batch, logits, strict=True)
            ]
            judgement = self._judgement(query, hits, evidence)
        return judgement

    def _judgement(self, query: Query, hits: Sequence[Hit], evidence: list[Features]) -> Judgement:
        passages = (hit.passage for hit in hits)
        candidates = sorted(
            map(Candidate, passages, evidence, shares(self.calibration.choice, evidence)),
            key=lambda candidate: -candidate.share,
        )
        best, asked = candidates[0], query.asked
        unknown = sum(not term.known for term in asked)
        features = {
            **best.features,
            "reranker_best": max(features["reranker"] for features in evidence),
            "reranker_positive": max(0.0, best.features["reranker"]),
            "share": best.share,
            "share_of_two": sum(candidate.share for candidate in candidates[:2]),
            "unknown": unknown / (len(asked) + 1),
            "any_unknown": bool(unknown),
            "unknown_in_story": sum(not t.known for t in query.told) / (len(query.told) + 1),
            "terms": math.log1p(len(asked)),
            "story": bool(query.context) and not query.follows,
            "follows": query.follows,
            "part": query.part,
            # The encoders were tuned on a bank's questions, and deserve less trust on others.
            "unlike_work": self.calibration.work_talk(query.vector.tolist()) < 0,
            "wants_who": "who" in query.wants,
            "wants_list": "list" in query.wants,
            "wants_nothing": not query.wants,
        }
        return Judgement(candidates, features, probability(self.calibration.gate, features))
