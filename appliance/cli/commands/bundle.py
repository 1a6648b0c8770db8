"""`appliance bundle`."""

from pathlib import Path

import click

from appliance.cli.main import current_site


@click.command("bundle")
@click.argument("destination", type=click.Path(path_type=Path), default="dist")
@click.option("--profile", help="As for `appliance models fetch`.")
@click.option("--without-ocr", is_flag=True, help="Leave out tesseract.")
def command(destination: Path, profile: str | None, without_ocr: bool) -> None:
    """Write one file that installs the product on a server with no network.

    DESTINATION is a folder or a file's name. Default: dist. Its SHA-256 and path are printed.
    It holds none of the site's documents, records or keys.
    """
    from functools import partial

    from appliance.inference.installation import sha256
    from appliance.operations.bundling.bundle import write_bundle

    say = partial(click.echo, err=True)
    path, manifest = write_bundle(
        current_site(), destination, profile, say, with_ocr=not without_ocr
    )
    needs = manifest["needs"]
    say(
        f"The server needs Linux {needs['architecture']}, Python {needs['python']} and glibc "
        f"{'.'.join(map(str, needs['glibc']))} or later. There, run `sh {path.name}`."
    )
    click.echo(f"{sha256(path)}  {path}")
