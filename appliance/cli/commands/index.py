"""`appliance index`."""

import click

from appliance.cli.main import current_site


@click.command("index")
def command() -> None:
    """Bring the snapshot up to date."""
    from appliance.indexing.run import index
    from appliance.inference.installed import Models

    site = current_site()
    report = index(site, Models(site))
    click.echo(f"{report.documents} documents published.")
    for path, cause in report.skipped.items():
        click.echo(f"Skipped {path}: {cause}")
    raise SystemExit(3 if report.skipped else 0)
