"""`appliance up`."""

from typing import TYPE_CHECKING

import click

from appliance.cli.listening import host_option, port_option, site_listening_on

if TYPE_CHECKING:
    from appliance.inference.installed import Models
    from appliance.records.database import Records
    from appliance.settings.site import Site


@click.command("up")
@host_option
@port_option
@click.pass_context
def command(context: click.Context, host: str | None, port: int | None) -> None:
    """Create the site, get the models and index, as needed. Then serve."""
    from contextlib import closing
    from functools import partial

    from appliance.evaluation.vetting import install_models
    from appliance.inference.installed import Models
    from appliance.provisioning.sites import create_site, has_content
    from appliance.web.server import listen, serve

    if not has_content(context.obj):
        create_site(context.obj)
        _say(f"Created the sample site in {context.obj.resolve()}.")
    site = site_listening_on(host, port)
    # Released again, so that callers are refused and not left waiting during a long download.
    listen(site).close()
    install_models(site, None, _say)
    with closing(Models(site)) as models:
        _index_if_missing(site, models)
        with listen(site) as listener:
            serve(site, models, listener, partial(_announce, site))


def _index_if_missing(site: "Site", models: "Models") -> None:
    from appliance.errors import ApplianceError
    from appliance.knowledge.shelf import Shelf

    try:
        Shelf(site.data, models.embedder.checksum).current()
    except ApplianceError:
        from appliance.cli.commands.index import progress_bar
        from appliance.indexing.run import index
        from appliance.indexing.summary import summary_lines

        _say(f"Indexing {site.corpus} ...")
        with progress_bar() as progress:
            report = index(site, models, progress=progress)
        _say("\n".join(summary_lines(report)))
    else:
        # Indexing on every start would undo a rollback.
        _say("Using the existing index. After changing the documents, run `appliance index`.")


def _announce(site: "Site", address: str, records: "Records") -> None:
    from appliance.access.principal import COMMAND_LINE
    from appliance.access.sessions import LINK_MINUTES, create_link

    with records.writing() as db:
        code = create_link(db, COMMAND_LINE, site.settings.access)
    click.echo(f"Serving at {address}")
    if code:
        click.echo(
            f"Sign in, once and within {LINK_MINUTES} minutes: {address}/login/link?code={code}"
        )
    click.echo(f"API: {address}/docs, with a token from `appliance tokens create NAME`")


def _say(line: str) -> None:
    click.echo(line, err=True)
