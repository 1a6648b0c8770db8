"""`appliance flows`."""

import click

from appliance.cli.main import current_site


@click.command("flows")
def command() -> None:
    """Check the site's procedures, gates and calendar against its index, and list them."""
    from contextlib import closing

    from appliance.errors import ApplianceError
    from appliance.inference.installed import Models
    from appliance.turn.assistant import Assistant
    from appliance.turn.coherence import mismatches

    site = current_site()
    with closing(Models(site)) as models:
        assistant = Assistant(site, models)
        for problem in mismatches(site, assistant.flows, assistant.shelf.current()):
            raise ApplianceError(problem)
    for flow in assistant.flows.values():
        click.echo(f"{flow.id}  ({flow.domain}, {len(flow.steps)} steps)  {flow.name}")
    click.echo(f"The calendar covers {', '.join(map(str, sorted(assistant.calendar.holidays)))}.")
