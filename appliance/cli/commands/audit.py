"""`appliance audit`."""

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

import click

from appliance.cli.main import current_site

if TYPE_CHECKING:
    from appliance.records.database import Records

_DAY = click.DateTime(["%Y-%m-%d"])


@click.group()
def command() -> None:
    """Verify, export and purge the audit trail."""


@command.command()
@click.option("--head", "exported", help="A line that `audit head` printed earlier.")
def verify(exported: str | None) -> None:
    """Check that no entry or turn was edited or removed. Exit 1 if one was."""
    from appliance.records import verification

    earlier = None if exported is None else verification.parse_head(exported)
    click.echo(f"The audit chain is intact. Head: {verification.verify(_records(), earlier)}")


@command.command()
def head() -> None:
    """Print the end of the chain, to keep away from this server."""
    from appliance.records import audit

    with _records().reading() as db:
        click.echo(audit.head(db))


@command.command()
@click.option("--format", "form", type=click.Choice(["jsonl", "csv"]), default="jsonl")
@click.option("--since", type=_DAY, help="The first day, in the bank's time zone.")
@click.option("--until", type=_DAY, help="The last day, included.")
def export(form: str, since: datetime | None, until: datetime | None) -> None:
    """Write the entries, with their masked turns, to standard output."""
    import io
    import sys

    from appliance.access.principal import COMMAND_LINE
    from appliance.records import audit
    from appliance.records.export import exported, write_csv, write_json_lines

    zone, records = current_site().settings.bank.timezone, _records()
    days = {"since": since, "before": until and until + timedelta(days=1)}
    span = {
        name: day.replace(tzinfo=zone).astimezone(UTC).isoformat(timespec="milliseconds")
        for name, day in days.items()
        if day
    }
    with records.writing() as db:
        audit.record(db, COMMAND_LINE, "audit.export", form, span)
    # Without a byte-order mark, Excel misreads the accents.
    write, encoding = (write_csv, "utf-8-sig") if form == "csv" else (write_json_lines, "utf-8")
    output = io.TextIOWrapper(sys.stdout.buffer, encoding, newline="")
    write(exported(records, **span), output)
    output.detach()


@command.command()
def purge() -> None:
    """Remove for good what is older than the retention settings."""
    from appliance.access.principal import COMMAND_LINE
    from appliance.records import retention

    gone = retention.purge(_records(), COMMAND_LINE, current_site().settings.records)
    click.echo(
        f"Removed {gone.turns} turns, {gone.conversations} conversations, {gone.cases} cases "
        f"and {gone.entries} audit entries."
    )


def _records() -> "Records":
    """A mistyped --site must not verify as an empty, intact chain."""
    from appliance.errors import ApplianceError
    from appliance.records.database import FILE, Records

    data = current_site().data
    if not (data / FILE).exists():
        raise ApplianceError(f"There are no records in {data}. Check --site.")
    return Records(data)
