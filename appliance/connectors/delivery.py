"""Hands a case to a bank system, and reads its answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from appliance.connectors.http import post
from appliance.errors import UnavailableError
from appliance.settings.procedures import ConnectorSettings
from appliance.spanish.text import tidy

# These speak of the connection, the credentials or the moment, and not of the case.
_NOT_A_VERDICT = {401, 403, 404, 405, 407, 408, 409, 425, 429}
_LONGEST_DETAIL = 200
_LONGEST_WAIT_SECONDS = 300


@dataclass(frozen=True, slots=True)
class Attempt:
    status: Literal["delivered", "rejected", "pending"]
    detail: str
    """The system's reference, its reason for refusing, or the fault."""


def deliver(
    connector: ConnectorSettings, root: Path, folio: str, case: Mapping[str, Any]
) -> Attempt:
    """The folio is the idempotency key, so repeating a delivery in doubt is safe."""
    try:
        answer = post(connector, root, case, {"Idempotency-Key": folio})
    except UnavailableError as error:
        return Attempt("pending", str(error))
    if 200 <= answer.status < 300:
        return Attempt("delivered", _line(answer.body.get("reference")))
    if 400 <= answer.status < 500 and answer.status not in _NOT_A_VERDICT:
        return Attempt("rejected", _line(answer.body.get("reason")) or f"HTTP {answer.status}")
    return Attempt("pending", f"HTTP {answer.status}")


def wait_after(attempts: int, connector: ConnectorSettings) -> float:
    """Seconds until the next attempt."""
    longest = max(_LONGEST_WAIT_SECONDS, connector.retry_seconds)
    return min(connector.retry_seconds * 2.0 ** min(attempts - 1, 20), longest)


def _line(value: object) -> str:
    return tidy(str(value or ""))[:_LONGEST_DETAIL]
