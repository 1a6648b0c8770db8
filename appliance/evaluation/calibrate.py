"""Refits a calibration on labelled cases."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from appliance.errors import ApplianceError
from appliance.evaluation import lessons
from appliance.evaluation.cases import Case
from appliance.evaluation.figures import figures
from appliance.evaluation.fitting import fit
from appliance.evaluation.runs import play
from appliance.inference.installed import Models
from appliance.settings.calibration import (
    Calibration,
    file_name,
    load_calibration,
    write_calibration,
)
from appliance.settings.site import Site
from appliance.turn.assistant import Assistant

Course = Sequence[tuple[Site, Sequence[Case]]]

# Each pass plays the cases again, since its evidence depends on the weights fitted before it.
PASSES = (("ranking",), ("domain", "scope", "choice"), ("gate", "lookup"), ("row",))
# Leaving one site out at a time, the gate did best on the unseen one when held this hard.
_LEAST_PULL = {"gate": 6.0, "choice": 2.0}
_SITE_STIFFNESS, _LEAST_NEAR_MISSES = 5.0, 10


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
            near_miss = lessons.near_miss_weight(cases)
            for case in cases:
                result = play(assistant, case)
                for name in names:
                    heavier = case.kind == "unanswerable" and name in ("gate", "lookup", "row")
                    taught[name] += (
                        replace(seen, weight=seen.weight * near_miss) if heavier else seen
                        for seen in getattr(lessons, name)(result, assistant)
                    )
        fitted = {
            name: fit(taught[name], getattr(prior, name), max(stiffness, _LEAST_PULL.get(name, 0)))
            for name in names
        }
        calibration = calibration.model_copy(update=fitted)
    return calibration


def calibrate_site(
    site: Site, models: Models, cases: Sequence[Case], report: Callable[[str], None]
) -> Path:
    """Starts from the general calibration, which a few cases should only nudge."""
    answerable = sum(case.answerable for case in cases)
    near_misses = sum(case.kind == "unanswerable" for case in cases)
    # With no near misses to learn from, a fit would conclude that everything has an answer.
    if answerable and near_misses < max(_LEAST_NEAR_MISSES, answerable / 5):
        raise ApplianceError(
            f"Only {near_misses} cases are of kind 'unanswerable'. Give at least "
            f"{_LEAST_NEAR_MISSES}, and one for every five answerable cases."
        )
    general = load_calibration(site, models.checksums, own=False)
    fitted = calibrate([(site, cases)], models, general, _SITE_STIFFNESS, report)
    for name, calibration in (("Before", general), ("After", fitted)):
        assistant = Assistant(site, models, calibration)
        report(f"{name}, on these same cases: {figures([play(assistant, c) for c in cases])}.")
    path = site.data / file_name(models.checksums)
    write_calibration(fitted, path)
    return path


class RememberingModels(Models):
    """Computes each output once, however many passes ask for it."""

    @cached_property
    def embedder(self) -> Any:
        real = super().embedder
        query = cache(lambda text: real.queries([text])[0])
        return SimpleNamespace(
            queries=lambda texts: np.array([query(text) for text in texts]),
            passages=real.passages,
            knows=real.knows,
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
        real = super().language_model
        return SimpleNamespace(choose=cache(real.choose), prime=real.prime)
