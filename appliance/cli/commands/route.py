"""`appliance route`."""

import click

from appliance.cli.main import current_site


@click.command("route")
def command() -> None:
    """Route each line of standard input, and print its decision as a JSON line."""
    import io
    import json
    import sys
    from contextlib import closing

    from appliance.access.principal import COMMAND_LINE
    from appliance.errors import ApplianceError
    from appliance.inference.installed import Models
    from appliance.turn.assistant import Assistant
    from appliance.turn.pipeline import route_alone

    site = current_site()
    with closing(Models(site)) as models:
        assistant = Assistant(site, models)
        assistant.shelf.current()
        models.warm_up()
        for line in io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", errors="replace"):
            try:
                decision = route_alone(assistant, COMMAND_LINE, line)
            except ApplianceError as error:
                # Every line gets a line, so that the output stays aligned with the input.
                decision = {"domain": None, "action": "invalid", "confidence": 0.0, "entities": {}}
                decision |= {"missing": [], "reason": str(error), "model_called": False}
            click.echo(json.dumps(decision, ensure_ascii=False))
