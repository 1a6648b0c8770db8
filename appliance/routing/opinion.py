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
_MOST_WORDS = 30


def instructions(domains: Mapping[str, Domain]) -> str:
    """The same for every message, so that the model reads it once."""
    described = domains.values() if len(domains) <= _MOST_DESCRIBED else ()
    lines = (f"- {d.id}: {d.name}. {' '.join(d.description.split()[:14])}" for d in described)
    return _INSTRUCTIONS + "\n".join(lines)


def ask_model(
    model: LanguageModel,
    text: str,
    domains: Mapping[str, Domain],
    plausible: Sequence[str],
    actions: Sequence[str],
    kinds: Sequence[str],
    entities: Sequence[str],
) -> Chosen:
    message = " ".join(text.split()[-_MOST_WORDS:])
    if len(domains) > _MOST_DESCRIBED:
        message = "".join(f"- {key}: {domains[key].name}\n" for key in plausible) + message
    choices = [
        Choice("dominio", tuple(plausible)),
        Choice("accion", tuple(actions)),
        Choice("tipo_consulta", tuple(kinds)),
        Choice("entidad", tuple(entities) or (NO_ENTITY,)),
    ]
    # Forced text before a real choice has to be evaluated; after the last one it is free.
    choices.sort(key=lambda choice: len(choice.options) == 1)
    return model.choose(instructions(domains), message, tuple(choices))
