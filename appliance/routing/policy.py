"""What to do with a message, given what is known of it. Pure."""

from dataclasses import dataclass
from typing import Literal

Action = Literal["greeting", "out_of_scope", "clarify", "handoff", "answer"]


@dataclass(frozen=True, slots=True)
class Signals:
    courtesy: bool = False
    wants_person: bool = False
    domain: str | None = None
    confidence: float = 1.0
    threshold: float = 0.7
    vague: bool = False
    unknown: tuple[str, ...] = ()
    """Words of the question that nothing in the site uses."""


@dataclass(frozen=True, slots=True)
class Verdict:
    action: Action
    reason: str
    missing: tuple[str, ...] = ()
    hand_off_on_miss: bool = False
    """With no source to settle the subject, a person should."""


def choose(signals: Signals) -> Verdict:
    if signals.courtesy:
        return Verdict("greeting", "El mensaje es una cortesía y no contiene una consulta.")
    if signals.wants_person:
        return Verdict("handoff", "El mensaje pide hablar con una persona.")
    if signals.vague:
        return Verdict("clarify", "La consulta no indica de qué proceso trata.", ("proceso",))
    if signals.domain is None:
        return Verdict("out_of_scope", "El mensaje no trata de ninguno de los temas del sitio.")
    subject = f"«{signals.domain}» (confianza {signals.confidence:.2f})"
    if signals.confidence >= signals.threshold:
        return Verdict("answer", f"La consulta trata de {subject}.")
    # A subject that the site never mentions is not a doubt between domains: it has no source.
    return Verdict(
        "answer",
        f"El tema más probable es {subject}, bajo el umbral de {signals.threshold:.2f}.",
        hand_off_on_miss=not signals.unknown,
    )
