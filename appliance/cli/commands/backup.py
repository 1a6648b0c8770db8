"""`appliance backup`."""

from pathlib import Path

import click

from appliance.cli.main import current_site


@click.command("backup")
@click.argument("destination", type=click.Path(path_type=Path), required=False)
@click.option("--keep", type=click.IntRange(1), help="Then delete all but this many of the site's.")
@click.option("--without-keys", is_flag=True, help="Leave out data/keys. Keep them elsewhere.")
@click.option("--without-corpus", is_flag=True, help="For a corpus that is backed up elsewhere.")
def command(
    destination: Path | None, keep: int | None, without_keys: bool, without_corpus: bool
) -> None:
    """Write the records, keys, settings, documents and index to one file, and print its path.

    DESTINATION is a folder, or a new .tar file. Default: data/backups. The server may be running.
    """
    from functools import partial

    from appliance.operations.backup import BACKUPS, back_up, prune

    site, say = current_site(), partial(click.echo, err=True)
    path = back_up(
        site,
        destination or site.data / BACKUPS,
        say,
        with_keys=not without_keys,
        with_corpus=not without_corpus,
    )
    for old in prune(path, keep) if keep else ():
        say(f"Deleted {old}")
    click.echo(path)
