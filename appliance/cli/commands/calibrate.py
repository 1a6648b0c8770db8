"""`appliance calibrate`."""

from pathlib import Path

import click

from appliance.cli.main import current_site


@click.command("calibrate")
@click.argument("cases", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(cases: Path) -> None:
    """Refit the router and the gate on this site's own cases."""
    from contextlib import closing

    from appliance.evaluation.calibrate import RememberingModels, calibrate_site
    from appliance.evaluation.cases import read_cases

    site, labelled = current_site(), read_cases(cases)
    with closing(RememberingModels(site)) as models:
        path = calibrate_site(site, models, labelled, click.echo)
    click.echo(f"Saved as {path}. Restart the server to use it; delete the file to undo it.")
