"""`appliance rollout`."""

import click

from appliance.cli.main import current_site


@click.group("rollout")
def command() -> None:
    """Follow a gradual rollout."""


@command.command()
@click.option("--days", type=click.IntRange(1, 3650), default=30, show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print the figures and each pair of replies.")
def report(days: int, as_json: bool) -> None:
    """Compare shadow turns with the previous path, by domain."""
    import json
    from contextlib import closing
    from dataclasses import asdict

    from appliance.handoff.shadow_report import by_domain
    from appliance.records.comparisons import comparisons_since
    from appliance.records.database import Records, ago

    with closing(Records(current_site().data)) as records, records.reading() as db:
        turns = comparisons_since(db, ago(days=days))
    reports = by_domain(turns)
    if as_json:
        document = {"domains": [*map(asdict, reports)], "turns": [*map(asdict, turns)]}
        click.echo(json.dumps(document, ensure_ascii=False))
        return
    if not reports:
        click.echo(f'No shadow turns in {days} days. Set a gate to "shadow" in [rollout.gates].')
        return
    row = "{:<24} {:>6} {:>9} {:>7} {:>13} {:>12} {:>12}".format
    click.echo(
        row("domain", "turns", "answered", "queued", "same outcome", "same domain", "conflicting")
    )
    for r in reports:
        shares = (f"{a.same}/{a.of}" for a in (r.outcome, r.routing))
        answered = r.outcomes.get("answer", 0)
        click.echo(
            row(r.domain or "(none)", r.turns, answered, r.queued, *shares, len(r.conflicting))
        )
