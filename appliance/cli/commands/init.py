"""`appliance init`."""

from pathlib import Path

import click


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--empty", is_flag=True, help="Without the sample's documents, domains or flows.")
def command(folder: Path, empty: bool) -> None:
    """Create a site."""
    from appliance.provisioning.sites import create_site

    create_site(folder, empty=empty)
    first = f"Put your documents in {folder / 'corpus'}, then run" if empty else "Run"
    click.echo(f"Created {folder}. {first} `appliance --site {folder} up`.")
