"""The OpenAPI description, and a page that shows it from local files."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from litestar import Request, Router, get
from litestar.openapi import OpenAPIConfig, ResponseSpec
from litestar.openapi.plugins import JsonRenderPlugin, OpenAPIRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme
from litestar.response import File

from appliance.web.envelope import POLICY
from appliance.web.rules import OPEN

NEEDS_TOKEN: list[dict[str, list[str]]] = [{"token": []}]
_MEANINGS = {
    400: "Bad input.",
    401: "No valid token or session.",
    403: "Not allowed to this caller.",
    404: "It does not exist, or is not the caller's.",
    409: "Something else changed it first.",
    413: "The body is too large.",
    429: "Over the rate limit. See Retry-After.",
    503: "At capacity, or a passing fault. See Retry-After.",
}
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>API</title>
<link rel="icon" href="data:,">
<script type="module" src="/docs/rapidoc-min.js"></script>
<rapi-doc spec-url="/docs/openapi.json" load-fonts="false" show-header="false"
  render-style="read" schema-style="table" allow-server-selection="false"></rapi-doc>
</html>
"""


@dataclass(frozen=True, slots=True)
class Problem:
    status_code: int
    detail: str


def problems(*statuses: int) -> dict[int, ResponseSpec]:
    return {
        status: ResponseSpec(Problem, description=_MEANINGS[status], generate_examples=False)
        for status in statuses
    }


class _Page(OpenAPIRenderPlugin):
    """The framework's own pages load their icon and fonts from the internet."""

    def render(self, request: Request[Any, Any, Any], openapi_schema: dict[str, Any]) -> bytes:
        return _PAGE.encode()


@get("/rapidoc-min.js")
async def script() -> File:
    path = Path(__file__).with_name("vendor") / "rapidoc-min.js"
    return File(path, media_type="text/javascript", content_disposition_type="inline")


def openapi_config() -> OpenAPIConfig:
    return OpenAPIConfig(
        title="Appliance",
        version=version("appliance"),
        description="Cited answers for branch employees, from the bank's own documents.",
        components=Components(security_schemes={"token": SecurityScheme("http", scheme="bearer")}),
        render_plugins=[_Page(path="/"), JsonRenderPlugin()],
        openapi_router=Router(
            "/docs",
            route_handlers=[script],
            opt=OPEN,
            include_in_schema=False,
            # RapiDoc styles its elements inline. Scripts stay limited to this origin.
            response_headers={
                "content-security-policy": f"{POLICY}; style-src 'self' 'unsafe-inline'"
            },
        ),
    )
