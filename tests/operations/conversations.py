"""Conversations that leave something in the records."""

from appliance.access.principal import Principal
from appliance.turn.commit import converse

TELLER = Principal("user:caja1", "caja1")
QUESTION = "¿cuánto tarda un escalamiento y quién es responsable?"
FAULT = "La impresora marca error desde las nueve"
INCIDENT = ("reportar una incidencia", "S3", "Centro, ventanilla 2", FAULT, "Caja, extensión 12")


def say(assistant, records, conversation, *messages):
    return [converse(assistant, records, TELLER, conversation, text) for text in messages][-1]


def report_incident(assistant, records, conversation):
    """Its folio."""
    return say(assistant, records, conversation, *INCIDENT, "sí").case.folio
