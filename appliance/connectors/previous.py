"""Passes a turn to the assistant that this one is replacing."""

from dataclasses import dataclass
from pathlib import Path

from appliance.connectors.http import post
from appliance.errors import UnavailableError
from appliance.settings.procedures import Endpoint


@dataclass(frozen=True, slots=True)
class PreviousReply:
    response: str
    outcome: str | None
    domain: str | None


def ask_previous(
    endpoint: Endpoint,
    root: Path,
    conversation_id: str,
    user_id: str,
    text: str,
    message_id: str | None,
) -> PreviousReply:
    message = {"text": text} | ({"id": message_id} if message_id else {})
    payload = {"conversation_id": conversation_id, "user_id": user_id, "message": message}
    answer = post(endpoint, root, payload, {})
    response, outcome, domain = (
        value if isinstance(value := answer.body.get(key), str) else None
        for key in ("response", "outcome", "domain")
    )
    if not 200 <= answer.status < 300 or not response:
        raise UnavailableError(
            f"{endpoint.url.host} gave HTTP {answer.status} and no reply. Check [rollout.previous]."
        )
    return PreviousReply(response, outcome, domain)
