"""One JSON request to a configured endpoint, and to no other address."""

import asyncio
import json
import ssl
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from appliance.errors import UnavailableError
from appliance.settings.procedures import Endpoint

_LARGEST_BODY = 1 << 20


@dataclass(frozen=True, slots=True)
class Answer:
    status: int
    body: dict[str, Any]
    """Empty unless it was a JSON object."""


def post(
    endpoint: Endpoint, root: Path, payload: Mapping[str, Any], headers: Mapping[str, str]
) -> Answer:
    """Raises UnavailableError when no whole answer came in time. Call it from a worker thread."""
    import httpx

    async def exchange() -> Answer:
        sent = {"Accept-Encoding": "identity", **headers}
        if endpoint.token_file:
            token = (root / endpoint.token_file).read_text().strip()
            sent["Authorization"] = f"Bearer {token}"
        trust = _trust(root / endpoint.ca_file if endpoint.ca_file else None)
        # A redirect or a proxy variable would lead to a host that the configuration does not list.
        client = httpx.AsyncClient(
            verify=trust, trust_env=False, follow_redirects=False, timeout=None
        )
        # One deadline for the whole exchange: httpx's own start again with every byte.
        async with (
            asyncio.timeout(endpoint.timeout_seconds),
            client,
            client.stream("POST", str(endpoint.url), json=payload, headers=sent) as response,
        ):
            body = b""
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > _LARGEST_BODY:
                    break
            return Answer(response.status_code, _object(body))

    try:
        return asyncio.run(exchange())
    except TimeoutError:
        cause = f"no answer in {endpoint.timeout_seconds:g} s"
    except (httpx.LocalProtocolError, UnicodeError):
        cause = "token_file does not hold one line of ASCII"
    except (httpx.HTTPError, OSError) as error:
        cause = str(error) or type(error).__name__
    raise UnavailableError(f"{endpoint.url.host}: {cause}. Check that system and its settings.")


@lru_cache
def _trust(ca_file: Path | None) -> ssl.SSLContext:
    return ssl.create_default_context(cafile=ca_file)


def _object(body: bytes) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(value := json.loads(body), dict):
            return value
    return {}
