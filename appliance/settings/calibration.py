"""The fitted weights that turn evidence into probabilities, keyed by the models that gave it."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from appliance.errors import ApplianceError
from appliance.settings.section import Section, validated
from appliance.settings.site import Site

PACKAGED = Path(__file__).with_name("calibrations")
Features = dict[str, float]
Weights = dict[str, float]


class Calibration(Section):
    ranking: Weights
    """Orders what the search found."""
    choice: Weights
    """Orders the reranked candidates."""
    gate: Weights
    """The probability that the chosen sentences answer the question."""
    lookup: Weights
    """The probability that a table row, or a whole procedure, is what was asked for."""
    row: Weights = {}  # noqa: RUF012 (Pydantic copies defaults)
    """The same, once the reranker has read the row."""
    domain: Weights
    scope: Weights
    probe: tuple[float, ...] = ()
    """The direction of the embedder's space in which work differs from small talk, then a bias."""
    request_probe: tuple[float, ...] = ()
    """The same, for a request to do something against a question about it."""

    def work_talk(self, vector: Sequence[float]) -> float:
        """Above 0 for what a bank's employee would ask, and below it for anything else."""
        return _along(self.probe, vector)

    def request(self, vector: Sequence[float]) -> float:
        """The probability that the writer wants something done, and not explained."""
        return _sigmoid(_along(self.request_probe, vector)) if self.request_probe else 0.0


def _along(probe: Sequence[float], vector: Sequence[float]) -> float:
    return sum(a * b for a, b in zip(probe, [*vector, 1.0], strict=False))


def _sigmoid(value: float) -> float:
    return 0.5 + 0.5 * math.tanh(value / 2)


def file_name(checksums: Mapping[str, str]) -> str:
    key = hashlib.sha256(json.dumps(dict(checksums), sort_keys=True).encode()).hexdigest()
    return f"calibration-{key[:16]}.json"


def find_calibration(site: Site, checksums: Mapping[str, str], own: bool = True) -> Path | None:
    """The site's own fit, else the one made when the models were fetched, else the shipped one."""
    folders = (site.data, site.models, PACKAGED) if own else (site.models, PACKAGED)
    paths = (folder / file_name(checksums) for folder in folders)
    return next((path for path in paths if path.exists()), None)


def load_calibration(site: Site, checksums: Mapping[str, str], own: bool = True) -> Calibration:
    path = find_calibration(site, checksums, own)
    if path is None:
        raise ApplianceError("These models are not calibrated. Run `appliance models fetch`.")
    return read_calibration(path)


def read_calibration(path: Path) -> Calibration:
    try:
        return validated(Calibration, json.loads(path.read_bytes()), path)
    except ValueError:
        raise ApplianceError(f"{path} is damaged. Delete it and calibrate again.") from None


def write_calibration(calibration: Calibration, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.write_text(calibration.model_dump_json(indent=1) + "\n", encoding="utf-8")
    draft.replace(path)


def logit(weights: Weights, features: Features) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in features.items())


def probability(weights: Weights, features: Features) -> float:
    return _sigmoid(weights.get("bias", 0.0) + logit(weights, features))


def shares(weights: Weights, alternatives: Sequence[Features]) -> list[float]:
    """The probability of each alternative, given that one of them is right."""
    logits = [logit(weights, features) for features in alternatives]
    top = max(logits, default=0.0)
    odds = [math.exp(value - top) for value in logits]
    total = sum(odds)
    return [value / total for value in odds]


def log_share(share: float) -> float:
    """Bounded, so that one source of evidence cannot veto the others."""
    return math.log(share + 1e-3)
