"""The invented sites that ship with the package, to calibrate models on."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from appliance.evaluation.calibrate import Course, calibrate
from appliance.evaluation.cases import Case, read_cases
from appliance.evaluation.fitting import fit, yes_or_no
from appliance.indexing.run import index
from appliance.inference.installed import Models
from appliance.settings.calibration import Calibration, read_calibration
from appliance.settings.section import read_toml
from appliance.settings.site import Settings, Site

PACKAGED = Path(__file__).with_name("packaged")
_BANKING = ("banco", "normas", "intenciones_banca")


def prior() -> Calibration:
    """Rough weights for a fit to start from."""
    return read_calibration(PACKAGED / "prior.json")


def indexed_copy(folder: Path, scratch: Path, models: Models) -> Site:
    """With default settings, whatever the environment sets for the real site."""
    root = shutil.copytree(folder, scratch / folder.name, copy_function=shutil.copyfile)
    root.chmod(0o700)
    site = Site(root, Settings())
    index(site, models)
    return site


def packaged_course(scratch: Path, models: Models) -> list[tuple[Site, list[Case]]]:
    return [
        (indexed_copy(path.parent, scratch, models), read_cases(path))
        for path in sorted(PACKAGED.glob("*/cases.jsonl"))
    ]


def fit_packaged(course: Course, models: Models, report: Callable[[str], None]) -> Calibration:
    """Two thirds of the small talk fit the probe; the rest is put to the sites as new."""
    lines = (PACKAGED / "small_talk.txt").read_text(encoding="utf-8").splitlines()
    asked = [
        Case(id=line, kind="out_of_scope", turns=(line,), outcomes=("out_of_scope",))
        for line in lines[::3]
    ]
    work = [
        case.turns[0]
        for site, cases in course
        for case in cases[::4]
        if site.root.name.startswith(_BANKING) and case.kind != "out_of_scope"
    ]
    probe = _probe(work, [line for number, line in enumerate(lines) if number % 3], models)
    moods = read_toml(PACKAGED / "requests.toml")
    probes = {"probe": probe, "request_probe": _probe(moods["requests"], moods["others"], models)}
    course = [(site, [*cases, *asked[n :: len(course)]]) for n, (site, cases) in enumerate(course)]
    return calibrate(course, models, prior().model_copy(update=probes), 0.5, report)


def _probe(yes: Sequence[str], no: Sequence[str], models: Models) -> tuple[float, ...]:
    vectors = models.embedder.queries([*yes, *no])
    # Embedders differ tenfold in how widely they spread their vectors.
    centre = vectors.mean(axis=0)
    spread = float(np.linalg.norm(vectors - centre, axis=1).mean())
    observations = [
        yes_or_no({str(axis): value for axis, value in enumerate(row)}, number < len(yes))
        for number, row in enumerate(((vectors - centre) / spread).tolist())
    ]
    weights = fit(observations, {}, stiffness=0.5)
    direction = np.array([weights[str(axis)] for axis in range(len(centre))]) / spread
    return tuple(np.round([*direction, weights["bias"] - direction @ centre], 4).tolist())
