"""`appliance ask`."""

import click

from appliance.cli.main import current_site


@click.command("ask")
@click.argument("text")
@click.option("--json", "as_json", is_flag=True, help="Print the /chat response.")
def command(text: str, as_json: bool) -> None:
    """Answer one question."""
    import json
    import uuid
    from contextlib import closing
    from dataclasses import asdict

    from appliance.access.principal import COMMAND_LINE
    from appliance.inference.installed import Models
    from appliance.records.database import Records
    from appliance.turn.assistant import Assistant
    from appliance.turn.commit import converse
    from appliance.turn.pipeline import normalise

    site, text = current_site(), normalise(text)
    with closing(Models(site)) as models:
        assistant = Assistant(site, models)
        response = converse(assistant, Records(site.data), COMMAND_LINE, uuid.uuid4().hex, text)
    click.echo(json.dumps(asdict(response), ensure_ascii=False) if as_json else response.response)
