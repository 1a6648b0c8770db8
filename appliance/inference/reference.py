"""Fixed inputs whose outputs are recorded when a model is prepared, and compared on another CPU.

Integer kernels differ between processors and can saturate without any error, which no checksum
would show.
"""

import numpy as np

from appliance.inference.encoders import Embedder, Reranker
from appliance.inference.installation import Role
from appliance.inference.language_model import Choice, LanguageModel
from appliance.inference.supervisor import START_SECONDS

QUERY = "¿Cuántos días tiene el banco para responder una aclaración?"
PASSAGES = (
    "La institución responderá la aclaración en un plazo máximo de 45 días naturales.",
    "El cliente deberá presentar una identificación oficial vigente y su CURP.",
    "Las comisiones de $1,250.00 (IVA incluido) se publican en la sucursal… cada año.",
    "Mañana lloverá en Cancún.",
)

# The greatest difference allowed in one output: a vector's component, a logit, a probability.
TOLERANCE: dict[Role, float] = {"embedder": 0.03, "reranker": 1.0, "language_model": 0.15}


def reference_outputs(model: Embedder | Reranker | LanguageModel) -> list[float]:
    if isinstance(model, Embedder):
        outputs = list(model.queries([QUERY])[0])
    elif isinstance(model, Reranker):
        outputs = list(model.score(QUERY, PASSAGES))
    else:
        choice = Choice("respuesta", ("45 días", "una identificación", "Cancún", "no lo dice"))
        chosen = model.choose(" ".join(PASSAGES), QUERY, [choice], START_SECONDS)
        outputs = list(chosen.probabilities[choice.name].values())
    return [round(float(value), 4) for value in outputs]


def agree(role: Role, outputs: list[float], recorded: list[float]) -> bool:
    return len(outputs) == len(recorded) and np.allclose(outputs, recorded, 0, TOLERANCE[role])
