"""The router's one call to the language model, under a grammar of the plausible candidates."""

from collections.abc import Mapping, Sequence

from appliance.inference.language_model import Choice, Chosen, LanguageModel
from appliance.knowledge.passages import Domain

ASK, OFF_TOPIC = "consultar", "rechazar"
FACTS, STEPS, BOTH = "DATOS_PUNTUALES", "PROCEDIMIENTO", "MIXTA"
NO_ENTITY = "ninguna"
_INSTRUCTIONS = f"""Clasifica el mensaje de un empleado y responde en JSON.
dominio: el tema del mensaje.
accion: "{ASK}" si trata de alguno de los temas, "{OFF_TOPIC}" si no.
tipo_consulta: "{FACTS}" si pide el tiempo promedio, el área, el canal o la criticidad; \
"{STEPS}" si pide reglas o pasos; "{BOTH}" si pide ambos.
entidad: el proceso que nombra.
Temas:
"""
# The list of domains is a cached prefix, but it has to leave room for the message.
_MOST_DESCRIBED = 24


def ask_model(
    model: LanguageModel,
    text: str,
    domains: Mapping[str, Domain],
    plausible: Sequence[str],
    actions: Sequence[str],
    kinds: Sequence[str],
    entities: Sequence[str],
) -> Chosen:
    described = domains if len(domains) <= _MOST_DESCRIBED else sorted(plausible)
    lines = (
        f"- {key}: {domains[key].name}. {' '.join(domains[key].description.split()[:14])}"
        for key in described
    )
    choices = [
        Choice("dominio", tuple(plausible)),
        Choice("accion", tuple(actions)),
        Choice("tipo_consulta", tuple(kinds)),
        Choice("entidad", tuple(entities) or (NO_ENTITY,)),
    ]
    return model.choose(_INSTRUCTIONS + "\n".join(lines), text, choices)
