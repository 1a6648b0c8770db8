"""What to do with a message, given what is known of it. Pure."""

from dataclasses import dataclass, replace
from typing import Literal

from appliance.settings.domains import DomainAction

Action = Literal["greeting", "out_of_scope", "clarify", "handoff", "answer", "start", "menu"]
REQUESTED = 0.5
"""The probability of a request to start at which it is worth an offer."""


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
    request: float = 0.0
    """The probability that it asks to start something."""
    tentative: bool = False
    """It may as well be a question or another errand, so starting can only be offered."""
    start_threshold: float = 0.85
    allowed: tuple[DomainAction, ...] = ("answer", "start", "handoff")
    procedures: int = 0
    """How many of the domain's could be meant."""
    menu_only: bool = False


@dataclass(frozen=True, slots=True)
class Verdict:
    action: Action
    reason: str
    missing: tuple[str, ...] = ()
    hand_off_on_miss: bool = False
    """With no source to settle the subject, a person should."""


def choose(signals: Signals) -> Verdict:
    sure = signals.confidence >= signals.threshold
    if signals.courtesy:
        return Verdict("greeting", "El mensaje es una cortesía y no contiene una consulta.")
    if signals.wants_person:
        verdict = Verdict("handoff", "El mensaje pide hablar con una persona.")
        return _allowed(verdict, signals) if signals.domain and sure else verdict
    if signals.vague:
        return Verdict("clarify", "La consulta no indica de qué proceso trata.", ("proceso",))
    if signals.domain is None:
        return Verdict("out_of_scope", "El mensaje no trata de ninguno de los temas del sitio.")
    subject = f"«{signals.domain}» (confianza {signals.confidence:.2f})"
    if not sure:
        # A subject that the site never mentions is not a doubt between domains: it has no source.
        return Verdict(
            "answer",
            f"El tema más probable es {subject}, bajo el umbral de {signals.threshold:.2f}.",
            hand_off_on_miss=not signals.unknown and "handoff" in signals.allowed,
        )
    if signals.tentative or signals.request < REQUESTED:
        return _allowed(Verdict("answer", f"La consulta trata de {subject}."), signals)
    reason = f"El mensaje parece pedir que se inicie un trámite de {subject}."
    if signals.confidence < signals.start_threshold:
        reason += f" No alcanza el umbral de {signals.start_threshold:.2f} para iniciarlo."
        return _allowed(Verdict("answer", reason), signals)
    if signals.menu_only or signals.procedures > 1:
        return _allowed(Verdict("menu", reason, ("tramite",)), signals)
    return _allowed(Verdict("start", reason), signals)


def _allowed(verdict: Verdict, signals: Signals) -> Verdict:
    """An action that the domain lacks gives way to the mildest that it has. The topic stays."""
    possible: list[Action] = []
    if "answer" in signals.allowed:
        possible.append("answer")
    if "start" in signals.allowed and signals.procedures:
        possible += ["menu", "start"]
    if "handoff" in signals.allowed or not possible:
        possible.append("handoff")
    if verdict.action in possible:
        return verdict
    note = f" El tema no admite la acción «{verdict.action}»; se corrigió a «{possible[0]}»."
    return replace(verdict, action=possible[0], reason=verdict.reason + note, missing=())
