"""Styles, scripts and the bank's look. The sign-in page needs them, so they are open."""

from litestar import Response, get
from litestar.datastructures import CacheControlHeader
from litestar.static_files import create_static_files_router
from litestar.types import ControllerRouterHandler

from appliance.errors import NotFoundError
from appliance.settings.bank import LOGO_TYPES
from appliance.web.pages.palette import palette
from appliance.web.pages.rendering import WEB
from appliance.web.rules import OPEN
from appliance.web.services import Call, services_of

INERT = {"content-security-policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'"}
"""For a file that the bank supplied: opened by itself, it runs nothing and has no origin."""
_BRIEFLY = {"cache-control": "max-age=300"}


@get("/marca.css", opt=OPEN)
async def colours(request: Call) -> Response[str]:
    chosen = palette(services_of(request).site.settings.bank.colour)
    rules = " ".join(f"--{name}: {colour};" for name, colour in chosen.items())
    return Response(f":root {{ {rules} }}", media_type="text/css", headers=_BRIEFLY)


@get("/logo", opt=OPEN, sync_to_thread=True)
def logo(request: Call) -> Response[bytes]:
    site = services_of(request).site
    path = site.settings.bank.logo
    if path is None or not (site.root / path).is_file():
        raise NotFoundError("There is no logo. Set bank.logo to an image under the site's folder.")
    kind = LOGO_TYPES[path.suffix.lower()]
    return Response((site.root / path).read_bytes(), media_type=kind, headers=INERT | _BRIEFLY)


routes: list[ControllerRouterHandler] = [
    colours,
    logo,
    # Pages name these with a checksum of them all, so a browser may keep them.
    create_static_files_router(
        "/static",
        [WEB / "static"],
        name="pages",
        opt=OPEN,
        cache_control=CacheControlHeader(max_age=7 * 86_400),
    ),
]
