"""`appliance users`."""

import sys

import click

from appliance.cli.administration import group_option, role_option, transaction


@click.group()
def command() -> None:
    """Manage the accounts that sign in with a browser."""


@command.command()
@click.argument("name")
@click.option("--display-name", default="", help="As the pages show it.")
@role_option
@group_option
def add(name: str, display_name: str, roles: tuple[str, ...], groups: tuple[str, ...]) -> None:
    """Add a local account. The password is asked for, or read from standard input."""
    from appliance.access.accounts import add_account
    from appliance.access.principal import COMMAND_LINE

    secret = _read_password()
    with transaction() as db:
        add_account(db, COMMAND_LINE, name, secret, roles, groups, display_name)
    click.echo(f"Added {name}.")


@command.command("set")
@click.argument("name")
@role_option
@group_option
def set_account(name: str, roles: tuple[str, ...], groups: tuple[str, ...]) -> None:
    """Replace the roles, the groups or both. `--role employee` and `--group ''` clear them."""
    from appliance.access.accounts import set_grants
    from appliance.access.principal import COMMAND_LINE

    if not roles and not groups:
        raise click.UsageError("Give --role or --group.")
    with transaction() as db:
        set_grants(db, COMMAND_LINE, name, roles or None, groups or None)
    click.echo(f"Changed {name}.")


@command.command()
@click.argument("name")
def password(name: str) -> None:
    """Set a new password, end the account's sessions and lift its lockout."""
    from appliance.access.accounts import set_password
    from appliance.access.principal import COMMAND_LINE
    from appliance.access.sign_in import forgive

    secret = _read_password()
    with transaction() as db:
        set_password(db, COMMAND_LINE, name, secret)
        forgive(db, name)
    click.echo(f"Changed the password of {name}.")


@command.command()
@click.argument("name")
def disable(name: str) -> None:
    """End an account's sessions and refuse its sign-ins."""
    _set_disabled(name, True)


@command.command()
@click.argument("name")
def enable(name: str) -> None:
    """Let a disabled or locked-out account sign in again."""
    _set_disabled(name, False)


@command.command("list")
def list_accounts() -> None:
    """Print each account's name, source, state, roles and groups."""
    from appliance.access.accounts import all_accounts

    with transaction() as db:
        found = all_accounts(db)
    for account in found:
        state = "disabled" if account.disabled else "enabled"
        grants = ",".join(account.roles), ",".join(account.groups)
        click.echo("\t".join((account.name, account.source, state, *grants)))


def _set_disabled(name: str, disabled: bool) -> None:
    from appliance.access.accounts import set_disabled
    from appliance.access.principal import COMMAND_LINE
    from appliance.access.sign_in import forgive

    with transaction() as db:
        set_disabled(db, COMMAND_LINE, name, disabled)
        forgive(db, name)
    click.echo(f"{'Disabled' if disabled else 'Enabled'} {name}.")


def _read_password() -> str:
    """Never from an argument, which other users of the machine can see."""
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")
