"""The options that `serve` and `up` share."""

from dataclasses import replace
from typing import TYPE_CHECKING

import click

from appliance.cli.main import current_site

if TYPE_CHECKING:
    from appliance.settings.site import Site

host_option = click.option("--host", help="Default: server.host, else 127.0.0.1.")
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), help="Default: server.port, else 8000."
)


def site_listening_on(host: str | None, port: int | None) -> "Site":
    site = current_site()
    server = site.settings.server
    chosen = {"host": host or server.host, "port": server.port if port is None else port}
    settings = site.settings.model_copy(update={"server": server.model_copy(update=chosen)})
    return replace(site, settings=settings)
