"""The pages that employees, operators, process owners, auditors and IT use in a browser."""

from litestar import Router

from appliance.web.pages import assets, chat, library, personal
from appliance.web.pages.console import gaps, overview, queue, sandbox, turns
from appliance.web.pages.console.gaps import grouping_gaps
from appliance.web.pages.rendering import template_config

__all__ = ["grouping_gaps", "routes", "template_config"]

_MODULES = (assets, chat, library, personal, gaps, overview, queue, sandbox, turns)
routes = [
    Router(
        "/",
        route_handlers=[route for module in _MODULES for route in module.routes],
        include_in_schema=False,
    )
]
