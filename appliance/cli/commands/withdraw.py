"""`appliance withdraw`."""

import click

from appliance.cli.administration import transaction
from appliance.cli.main import current_site


@click.command("withdraw")
@click.argument("file", required=False)
@click.option("--undo", is_flag=True, help="Let FILE be quoted again.")
def command(file: str | None, undo: bool) -> None:
    """Stop FILE being quoted, at once. With no FILE, list what is withdrawn.

    FILE is a document or the process table. It stays withdrawn until --undo, even if it is
    edited, replaced or renamed, and across a rollback.
    """
    from appliance.indexing.withdrawing import restore, withdraw
    from appliance.knowledge.withdrawals import read_withdrawals

    site = current_site()
    if file is None:
        if undo:
            raise click.UsageError("Name the FILE to restore.")
        lines = [
            f"{entry.at.astimezone(site.settings.bank.timezone):%Y-%m-%d %H:%M}  {path}"
            for entry in read_withdrawals(site.data).entries
            for path in sorted(entry.paths)
        ]
        click.echo("\n".join(lines) or "Nothing is withdrawn.")
    elif undo:
        path = restore(site, file)
        click.echo(f"{path} can be quoted again.")
        audit("document.restore", path)
    else:
        entry = withdraw(site, file)
        copies = f", with its copies ({', '.join(sorted(entry.copies))})" if entry.copies else ""
        click.echo(
            f"{entry.path} is withdrawn{copies}. It stays so, even if the file is replaced, "
            f'until `appliance withdraw --undo "{entry.path}"`.'
        )
        audit("document.withdraw", entry.path)


def audit(action: str, subject: str) -> None:
    """After the act, so that a fault in the records cannot leave a wrong document in use."""
    from appliance.access.principal import COMMAND_LINE
    from appliance.records.audit import record

    with transaction() as db:
        record(db, COMMAND_LINE, action, subject)
