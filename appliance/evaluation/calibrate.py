"""Refits a calibration on labelled cases."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np

from appliance.evaluation import lessons
from appliance.evaluation.cases import Case
from appliance.evaluation.fitting import fit
from appliance.evaluation.runs import play
from appliance.inference.installed import Models
from appliance.settings.calibration import Calibration
from appliance.settings.site import Site
from appliance.turn.assistant import Assistant

Course = Sequence[tuple[Site, Sequence[Case]]]

# Each pass plays the cases again, since its evidence depends on the weights fitted before it.
PASSES = (("ranking",), ("domain", "scope", "choice"), ("gate", "lookup"))


def calibrate(
    course: Course,
    models: Models,
    prior: Calibration,
    stiffness: float,
    report: Callable[[str], None],
) -> Calibration:
    calibration = prior
    for names in PASSES:
        report(f"Fitting {', '.join(names)} on {sum(len(cases) for _, cases in course)} cases.")
        taught: dict[str, list[Any]] = {name: [] for name in names}
        for site, cases in course:
            assistant = Assistant(site, models, calibration)
            for case in cases:
                result = play(assistant, case)
                for name in names:
                    taught[name] += getattr(lessons, name)(result, assistant)
        fitted = {name: fit(taught[name], getattr(prior, name), stiffness) for name in names}
        calibration = calibration.model_copy(update=fitted)
    return calibration


class RememberingModels(Models):
    """Computes each output once, however many passes ask for it."""

    @cached_property
    def embedder(self) -> Any:
        real = super().embedder
        query = cache(lambda text: real.queries([text])[0])
        return SimpleNamespace(
            queries=lambda texts: np.array([query(text) for text in texts]),
            passages=real.passages,
            checksum=real.checksum,
            dimensions=real.dimensions,
        )

    @cached_property
    def reranker(self) -> Any:
        real, scores = super().reranker, dict[tuple[str, str], float]()
        if real is None:
            return None

        def score(query: str, passages: Sequence[str]) -> list[float]:
            new = [passage for passage in passages if (query, passage) not in scores]
            scores.update(zip(((query, p) for p in new), real.score(query, new), strict=True))
            return [scores[query, passage] for passage in passages]

        return SimpleNamespace(score=score)

    @cached_property
    def language_model(self) -> Any:
        choose = cache(super().language_model.choose)
        return SimpleNamespace(choose=lambda system, user, among: choose(system, user, (*among,)))
