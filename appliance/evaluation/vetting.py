"""Installs models, but only a set that has a calibration and scores well enough with it."""

import tempfile
from contextlib import closing
from pathlib import Path

from appliance.errors import ApplianceError
from appliance.inference.installation import Installation
from appliance.inference.installed import Models
from appliance.provisioning.fetch import Report, fetch
from appliance.settings.calibration import file_name, find_calibration, write_calibration
from appliance.settings.site import Site

THINNING = 2
LEAST_RIGHT, MOST_WRONG, MOST_FALSE = 0.30, 0.12, 0.12
"""Loose enough for the few hundred cases scored, and for a site that runs with no reranker."""


def install_models(site: Site, profile: str | None, report: Report) -> Installation:
    def check(staged: Installation) -> None:
        with closing(Models(site, staged)) as models:
            known = find_calibration(site, models.checksums, own=False)
        if not known:
            vet(site, staged, report)

    return fetch(site, profile, report, check)


def vet(site: Site, staged: Installation, report: Report) -> None:
    """Fits on one packaged case in `THINNING`, and scores on others. Only a pass is kept."""
    from appliance.evaluation.calibrate import RememberingModels
    from appliance.evaluation.figures import figures
    from appliance.evaluation.packaged_sites import fit_packaged, packaged_course
    from appliance.evaluation.runs import play
    from appliance.turn.assistant import Assistant

    report("These models are new here. Calibrating them on the packaged cases takes some minutes.")
    with closing(RememberingModels(site, staged)) as models, tempfile.TemporaryDirectory() as tmp:
        course = packaged_course(Path(tmp), models)
        calibration = fit_packaged([(s, cases[::THINNING]) for s, cases in course], models, report)
        results = [
            play(assistant, case)
            for packaged, cases in course
            if packaged.corpus.exists()
            for assistant in [Assistant(packaged, models, calibration)]
            for case in cases[1 :: 2 * THINNING]
        ]
    scored = figures(results)
    report(f"On packaged cases left out of the fit: {scored}.")
    if missed := scored.misses(LEAST_RIGHT, MOST_WRONG, MOST_FALSE):
        raise ApplianceError(f"These models were not activated: {missed}. Name others in [models].")
    write_calibration(calibration, site.models / file_name(models.checksums))
