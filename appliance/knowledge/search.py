"""The first stage: nearest vectors and BM25 find passages, and fitted weights order them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from appliance.knowledge.passages import Passage
from appliance.knowledge.query import Query, Term
from appliance.knowledge.view import View
from appliance.settings.calibration import Features, Weights, shares
from appliance.spanish.values import KINDS, holds

NEAREST, MATCHING = 20, 40
_BESIDE = 4


@dataclass(frozen=True, slots=True)
class Hit:
    passage: Passage
    features: Features
    share: float
    """The probability that it is the best of those found."""


def search(query: Query, view: View, weights: Weights) -> list[Hit]:
    bm25 = view.matching(_match_stems(query), MATCHING)
    beside = range(query.anchor - _BESIDE, query.anchor + _BESIDE + 1) if query.anchor else ()
    passages, vectors = view.with_vectors({*bm25, *view.nearest(query.vector, NEAREST), *beside})
    best = max(bm25.values(), default=0.0) or 1.0
    features = [
        {"cosine": cosine, "bm25": bm25.get(passage.id, 0.0) / best, **_evidence(query, passage)}
        for passage, cosine in zip(passages, (vectors @ query.vector).tolist(), strict=True)
    ]
    hits = map(Hit, passages, features, shares(weights, features))
    # A sentence that a document repeats under one heading is one candidate.
    distinct: dict[tuple[int, tuple[str, ...], str], Hit] = {}
    for hit in sorted(hits, key=lambda hit: -hit.share):
        sentence = hit.passage.sentence
        distinct.setdefault((hit.passage.source.id, sentence.headings[-1:], sentence.text), hit)
    return [*distinct.values()]


def coverage(terms: Sequence[Term], stems: frozenset[str]) -> float:
    """The weighted share of the terms that the stems hold."""
    held, total = 0.0, 0.2
    for term in terms:
        held += term.weight * term.match(stems)
        total += term.weight
    return held / total


def _match_stems(query: Query) -> list[str]:
    stems: list[str] = []
    for term in query.terms:
        stems += [term.stem] * (1 + term.asked) if term.frequency else []
        stems += [stem for synonym in term.synonyms[:3] for stem in sorted(synonym)]
    return stems


def _evidence(query: Query, passage: Passage) -> Features:
    sentence = passage.sentence
    own = frozenset(passage.stems)
    headed = own | passage.caption_stems
    around = headed | passage.nearby_stems
    asked, told = query.asked, query.told
    pairs = {(a.stem, b.stem) for a, b in pairwise(query.terms)}
    features = {
        "asked_in_sentence": coverage(asked, own),
        "asked_in_heading": coverage(asked, passage.caption_stems),
        "asked_in_both": coverage(asked, headed),
        "asked_nearby": coverage(asked, around),
        "told_in_sentence": coverage(told, own),
        "told_in_both": coverage(told, headed),
        "told_nearby": coverage(told, around),
        "all_nearby": coverage(query.terms, around),
        "matched": math.log1p(sum(term.weight * term.match(headed) for term in query.terms)),
        "rarest_missing": max(
            (t.weight for t in asked if t.known and not t.match(around)), default=0.0
        ),
        "pairs": math.log1p(len(pairs.intersection(pairwise(passage.stems)))),
        "length": math.log1p(len(own)),
        "fragment": len(own) < 4,
        "row": sentence.kind == "row",
        "item": sentence.kind == "item",
        "step": sentence.step,
        "preamble": not sentence.headings and passage.position < 8,
        # A statute's transitory articles read like its rules, but governed one past moment.
        "transitory": any(h.lower().startswith("transitorio") for h in sentence.headings),
        "introduces": sentence.text.endswith(":"),
        "introduces_wanted_list": sentence.text.endswith(":") and "list" in query.wants,
    }
    if query.anchor is not None:
        features["answered_before"] = passage.id == query.anchor
        features["beside_last_answer"] = 0 < abs(passage.id - query.anchor) <= _BESIDE
    if query.follows:
        features["follow_up_asked"] = features["asked_in_both"]
        features["follow_up_told"] = features["told_in_both"]
    for kind in query.wants & KINDS:
        held = holds(sentence.text, kind) or sentence.text.endswith(":")
        family = kind if kind in ("duration", "number", "definition") else "figure"
        features[f"{'holds' if held else 'lacks'}_{family}"] = 1.0
    return features
