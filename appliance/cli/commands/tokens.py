"""`appliance tokens`."""

import click

from appliance.cli.administration import group_option, role_option, transaction


@click.group()
def command() -> None:
    """Create, list and revoke API tokens."""


@command.command()
@click.argument("name")
@role_option
@group_option
def create(name: str, roles: tuple[str, ...], groups: tuple[str, ...]) -> None:
    """Print a new token. It cannot be shown again."""
    from appliance.access.principal import COMMAND_LINE
    from appliance.access.tokens import create_token

    with transaction() as db:
        secret = create_token(db, COMMAND_LINE, name, roles, groups)
    click.echo(secret)


@command.command("list")
def list_tokens() -> None:
    """Print each live token's id, name, date, roles and groups."""
    from appliance.access.tokens import live_tokens

    with transaction() as db:
        found = live_tokens(db)
    for token in found:
        grants = ",".join(token.roles), ",".join(token.groups)
        click.echo("\t".join((f"token:{token.id}", token.name, token.created_at, *grants)))


@command.command()
@click.argument("which", metavar="NAME_OR_ID")
def revoke(which: str) -> None:
    """Revoke one token by its id, or all that have a name."""
    from appliance.access.principal import COMMAND_LINE
    from appliance.access.tokens import revoke_tokens

    with transaction() as db:
        count = revoke_tokens(db, COMMAND_LINE, which)
    click.echo(f"Revoked {count}.")
