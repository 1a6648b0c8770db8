"""The `appliance` command: finds its subcommands and reports faults in one line."""

import importlib
import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from appliance.cli import commands
from appliance.errors import ApplianceError

if TYPE_CHECKING:
    from appliance.settings.site import Site


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ApplianceError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(
                f"{error}. Check the path, its owner and the disk."
            ) from None


@click.group(cls=_Commands)
@click.version_option(package_name="appliance")
@click.option(
    "--site",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="APPLIANCE_SITE",
    default=".",
    help="The site's folder. Default: APPLIANCE_SITE, else the current folder.",
)
@click.pass_context
def main(ctx: click.Context, site: Path) -> None:
    """An offline assistant that answers from a bank's own documents."""
    ctx.obj = site


def current_site() -> "Site":
    from appliance.settings.site import load_site

    return load_site(click.get_current_context().obj)
