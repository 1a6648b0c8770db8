"""`appliance models`."""

from pathlib import Path

import click

from appliance.cli.main import current_site


@click.group()
def command() -> None:
    """Download, prepare and check the models."""


@command.command("fetch")
@click.option(
    "--profile", help="standard, large or compact. Default: the one installed, else standard."
)
def fetch_models(profile: str | None) -> None:
    """Download, prepare and calibrate whatever is missing. Run it again to resume."""
    from appliance.evaluation.vetting import install_models

    site = current_site()
    installed = install_models(site, profile, lambda line: click.echo(line, err=True))
    click.echo(f"The '{installed.profile}' profile is installed in {site.models}.")


@command.command()
def verify() -> None:
    """Check the models' checksums, and their reference outputs on this CPU."""
    from contextlib import closing

    from appliance.inference.installed import Models

    with closing(Models(current_site())) as models:
        models.verify()
        models.check_reference_outputs()
    for part in models.parts.values():
        click.echo(f"{part.source}: intact (licence: {part.licence}, weights {part.checksum})")


@command.command("qualify")
@click.argument(
    "cases", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
def qualify_model(cases: Path | None) -> None:
    """Turn on the jobs at which the language model beats the default, and turn off the rest.

    It is measured on CASES, a case file for this site, or else on packaged cases.
    """
    from contextlib import closing

    from appliance.evaluation.cases import read_cases
    from appliance.evaluation.qualify import qualify
    from appliance.inference.installed import Models

    site, labelled = current_site(), read_cases(cases) if cases else None
    with closing(Models(site)) as models:
        path = qualify(site, models, labelled, click.echo)
    click.echo(f"Saved as {path}. Restart the server to use it; delete the file to undo it.")
