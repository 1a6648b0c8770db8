"""Fits the router's classifier: ridge regression, in its dual form since examples are few."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from appliance.routing.classifier import BUCKETS, grams, weighted_grams

_MEANING = 1.2
_RIDGE = {True: 3.0, False: 6.0}
"""For what a person might type, and for a sentence of a document, which counts for less."""
_USUAL_SHARPNESS = 14.0


@dataclass(frozen=True, slots=True)
class Example:
    domain: int
    text: str
    vector: NDArray[np.float32]
    typed: bool
    """Something a teller might type, as against a sentence of the domain's documents."""


def fit_router(examples: Sequence[Example], domains: int) -> dict[str, NDArray[Any]]:
    uses = np.bincount(np.concatenate([grams(e.text)[0] for e in examples]), minlength=BUCKETS)
    idf = (1 + np.log((1 + len(examples)) / (1 + uses))).astype(np.float32)
    buckets, values = zip(*(weighted_grams(e.text, idf) for e in examples), strict=True)
    starts = np.cumsum([0, *map(len, buckets)])
    lexical = sparse.csr_array(
        (np.concatenate(values), np.concatenate(buckets), starts), shape=(len(examples), BUCKETS)
    )
    vectors = np.stack([example.vector for example in examples])
    typed = np.array([example.typed for example in examples])
    labels = np.array([example.domain for example in examples])
    kernel = (lexical @ lexical.T).toarray() + _MEANING * (vectors @ vectors.T)
    inverse = np.linalg.inv(kernel + np.diag(np.where(typed, _RIDGE[True], _RIDGE[False])))
    targets = np.eye(domains)[labels]
    dual = inverse @ targets
    left_out = targets - dual / np.diag(inverse)[:, None]
    # A domain's only example says nothing of how well its others would be told apart.
    judged = typed & (np.bincount(labels[typed], minlength=domains)[labels] > 3)
    return {
        "idf": idf,
        "grams": (lexical.T @ dual).astype(np.float32),
        "meaning": (_MEANING * vectors.T @ dual).astype(np.float32),
        "examples": vectors[typed].astype(np.float32),
        "sharpness": np.array(_sharpness(left_out[judged], labels[judged])),
    }


def _sharpness(scores: NDArray[Any], labels: NDArray[Any]) -> float:
    """The factor that makes leave-one-out scores into probabilities, drawn toward the usual one."""

    def cost(factor: float) -> float:
        logits = factor * scores
        loss = np.logaddexp.reduce(logits, axis=1) - logits[np.arange(len(labels)), labels]
        return float(loss.sum() + 8 * np.log(factor / _USUAL_SHARPNESS) ** 2)

    return float(min(np.geomspace(3, 48, 41), key=cost))
