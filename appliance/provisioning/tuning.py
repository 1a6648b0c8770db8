"""Low-rank tuning shipped with the product, added to an encoder's weights before its export.

`deltas/<checksum of the source weights>.npz` holds, for each tuned parameter of the transformers
model, float16 arrays `<name>.a` (rank by inputs) and `<name>.b` (outputs by rank).
"""

from pathlib import Path
from typing import Any

import numpy as np

from appliance.errors import ApplianceError

DELTAS = Path(__file__).with_name("deltas")


def delta_for(checksum: str | None) -> Path | None:
    path = DELTAS / f"{checksum}.npz"
    return path if path.exists() else None


def apply_delta(model: Any, delta: Path | None) -> None:
    """Add `b @ a` to each weight that the delta names."""
    if delta is None:
        return
    parameters = dict(model.named_parameters())
    with np.load(delta) as arrays:
        for name in {key.rpartition(".")[0] for key in arrays}:
            change = arrays[f"{name}.b"].astype(np.float32) @ arrays[f"{name}.a"].astype(np.float32)
            if name not in parameters or parameters[name].shape != change.shape:
                raise ApplianceError(f"{delta} does not fit {name}. Set models.tuned to false.")
            weight = parameters[name].data
            weight += weight.new_tensor(change)
