"""`appliance outbox`."""

import click

from appliance.cli.main import current_site


@click.group("outbox")
def command() -> None:
    """See, pause and resume the delivery of cases to bank systems."""


@command.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def status(as_json: bool) -> None:
    """List the cases that are pending or were rejected."""
    import json
    from contextlib import closing
    from dataclasses import asdict

    from appliance.records import outbox
    from appliance.records.database import Records

    data = current_site().data
    with closing(Records(data)) as records, records.reading() as db:
        deliveries = outbox.undelivered(db)
    paused = outbox.is_paused(data)
    if as_json:
        rows = [asdict(delivery) for delivery in deliveries]
        click.echo(json.dumps({"paused": paused, "undelivered": rows}, ensure_ascii=False))
        return
    click.echo(f"The outbox is {'paused' if paused else 'running'}; {len(deliveries)} undelivered.")
    for d in deliveries:
        state = "overdue" if d.overdue and d.status == "pending" else d.status
        click.echo(f"{d.folio}  {d.connector}  {state}  {d.attempts} attempts  {d.detail}")


@command.command()
def pause() -> None:
    """Stop delivering. Cases are still recorded, and wait."""
    from appliance.records import outbox

    outbox.pause(current_site().data)
    click.echo("The outbox is paused. `appliance outbox resume` starts it again.")


@command.command()
def resume() -> None:
    """Deliver again, starting with what has waited longest."""
    from appliance.records import outbox

    outbox.resume(current_site().data)
    click.echo("The outbox is running.")
