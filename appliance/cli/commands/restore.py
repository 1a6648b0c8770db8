"""`appliance restore`."""

from pathlib import Path

import click


@click.command("restore")
@click.argument("backup", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--keys",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder with audit.key and seal.key, for a backup taken without them.",
)
@click.option("--allow-broken-chain", is_flag=True, help="Restore records that were altered.")
@click.pass_obj
def command(root: Path, backup: Path, keys: Path | None, allow_broken_chain: bool) -> None:
    """Bring a backup back onto a site that has no records.

    BACKUP is a file, or a folder whose newest backup is taken.
    """
    from functools import partial

    from appliance.operations.restore import restore

    say = partial(click.echo, err=True)
    contents = restore(root, backup, say, keys_folder=keys, allow_broken_chain=allow_broken_chain)
    click.echo(
        f"Restored {root} as it was at {contents.created_at:%Y-%m-%d %H:%M} UTC. The outbox is "
        "paused: check `appliance outbox status`, then run `appliance outbox resume`."
    )
