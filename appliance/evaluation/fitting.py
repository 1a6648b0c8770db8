"""Fits the weights of a choice among alternatives, by penalised maximum likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from appliance.settings.calibration import Features, Weights


@dataclass(frozen=True, slots=True)
class Observation:
    alternatives: Sequence[Features]
    right: Sequence[bool]
    weight: float = 1.0


def yes_or_no(features: Features, true: bool) -> Observation:
    return Observation([{**features, "bias": 1.0}, {}], [true, not true])


def fit(observations: Sequence[Observation], prior: Weights, stiffness: float) -> Weights:
    """`stiffness` is how hard each weight is drawn toward the prior's."""
    observations = [each for each in observations if any(each.right) and not all(each.right)]
    if not observations:
        return prior
    rows = [features for each in observations for features in each.alternatives]
    names = sorted(set(prior).union(*rows))
    matrix = np.array([[row.get(name, 0.0) for name in names] for row in rows], np.float64)
    right = np.array([flag for each in observations for flag in each.right])
    sizes = np.array([len(each.right) for each in observations])
    starts = np.cumsum(sizes) - sizes
    weight = np.array([each.weight for each in observations])
    centre = np.array([prior.get(name, 0.0) for name in names])
    # A feature with a narrow range, such as E5's cosine, needs a large weight to say as much.
    values = matrix[[bool(row) for row in rows]]
    reach = np.where(np.ptp(values, axis=0) > 0, np.minimum(1, np.ptp(values, axis=0)), 1)
    pull = stiffness * np.where(np.array(names) == "bias", 0.01, reach**2)

    def normalised(logits: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        totals = np.logaddexp.reduceat(logits, starts)
        return totals, np.exp(logits - np.repeat(totals, sizes))

    def cost(weights: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        logits, away = matrix @ weights, weights - centre
        every, stated = normalised(logits)
        good, wanted = normalised(np.where(right, logits, -np.inf))
        slope = (np.repeat(weight, sizes) * (stated - wanted)) @ matrix + pull * away
        return float(weight @ (every - good) + pull @ away**2 / 2), slope

    found = minimize(cost, centre, jac=True, method="L-BFGS-B").x
    return dict(zip(names, np.round(found, 4).tolist(), strict=True))
