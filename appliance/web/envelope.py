"""What surrounds every response, routed or not: security headers and a line in the log."""

import logging
import time

from litestar.datastructures import MutableScopeHeaders
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from appliance.web.services import Services

log = logging.getLogger("appliance.request")
POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'self'"
)
_HEADERS = {
    "content-security-policy": POLICY,
    # Branch computers are shared: the back button must not show the last person's page.
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
    "x-frame-options": "SAMEORIGIN",
    "referrer-policy": "no-referrer",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
}


def enveloped(app: ASGIApp, services: Services) -> ASGIApp:
    async def call(scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableScopeHeaders.from_message(message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if scope["scheme"] == "https":
                    headers["strict-transport-security"] = "max-age=31536000"
                _report(services, scope, message["status"], time.perf_counter() - started)
            await send(message)

        await app(scope, receive, sending)

    return call


def _report(services: Services, scope: Scope, status: int, seconds: float) -> None:
    # The template and not the path, which may hold what someone typed or a sign-in code.
    method, route = str(scope.get("method")), scope.get("path_template") or "(none)"
    fields = {
        "method": method,
        "route": route,
        "status": status,
        "milliseconds": round(seconds * 1000, 1),
        "principal": getattr(scope.get("user"), "id", None),
        "trace_id": scope["state"].get("trace_id"),
    }
    quiet = route == "/health" and status == 200
    log.log(logging.DEBUG if quiet else logging.INFO, "request", extra={"fields": fields})
    for observer in services.on_response:
        observer(method, route, status)
