"""Puts the HTTP application together."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from typing import Any

from litestar import Litestar, Request
from litestar.datastructures import State
from litestar.types import ControllerRouterHandler

from appliance.errors import ApplianceError
from appliance.records.database import Records
from appliance.turn.assistant import Assistant
from appliance.turn.courier import Courier
from appliance.web import pages, procedures, sign_in
from appliance.web.api.chat import chat, history
from appliance.web.api.docs import openapi_config
from appliance.web.api.health import health
from appliance.web.envelope import enveloped
from appliance.web.faults import respond
from appliance.web.guard import guard
from appliance.web.metrics import Metrics, metrics
from appliance.web.rules import require_rules
from appliance.web.services import Services

ROUTES: list[ControllerRouterHandler] = [
    chat,
    history,
    health,
    metrics,
    *sign_in.routes,
    *procedures.routes,
    *pages.routes,
]
# Holds the longest message even when every character is written as an escaped surrogate pair.
LARGEST_BODY = 64 * 1024


class _Request(Request[Any, Any, Any]):
    async def json(self) -> Any:
        try:
            return await super().json()
        except RecursionError:
            raise ApplianceError("The JSON is nested too deeply. See /docs.") from None


def create_app(
    assistant: Assistant, records: Records, routes: Sequence[ControllerRouterHandler] = ROUTES
) -> Litestar:
    services = Services(assistant, records)

    @asynccontextmanager
    async def working(_: Litestar) -> AsyncIterator[None]:
        # The pool closes first: a turn that is finishing may still leave work for the courier.
        with Courier(assistant.site, records), closing(services.pool):
            yield

    app = Litestar(
        routes,
        state=State({"services": services, "metrics": Metrics(services)}),
        request_class=_Request,
        lifespan=[working, pages.grouping_gaps],
        guards=[guard],
        exception_handlers={Exception: respond},
        openapi_config=openapi_config(),
        template_config=pages.template_config(assistant.site),
        request_max_body_size=LARGEST_BODY,
        logging_config=None,
        debug=False,
    )
    require_rules(app)
    # Middleware would miss the requests that match no route.
    app.asgi_handler = enveloped(app.asgi_handler, services)
    return app
