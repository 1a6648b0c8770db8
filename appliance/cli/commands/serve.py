"""`appliance serve`."""

import click

from appliance.cli.listening import host_option, port_option, site_listening_on


@click.command("serve")
@host_option
@port_option
def command(host: str | None, port: int | None) -> None:
    """Serve the API and the pages."""
    from contextlib import closing

    from appliance.inference.installed import Models
    from appliance.web.server import listen, serve

    site = site_listening_on(host, port)
    with listen(site) as listener, closing(Models(site)) as models:
        serve(site, models, listener, lambda address, _: click.echo(f"Serving at {address}"))
