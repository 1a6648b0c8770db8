"""`appliance withdraw`."""

import click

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
        click.echo(f"{restore(site, file)} can be quoted again.")
    else:
        entry = withdraw(site, file)
        copies = f", with its copies ({', '.join(sorted(entry.copies))})" if entry.copies else ""
        click.echo(
            f"{entry.path} is withdrawn{copies}. It stays so, even if the file is replaced, "
            f'until `appliance withdraw --undo "{entry.path}"`.'
        )
