"""`appliance eval`."""

from pathlib import Path

import click

from appliance.cli.main import current_site

_SHARE = click.FloatRange(0, 1)


@click.command("eval")
@click.argument("cases", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--json", "json_wanted", is_flag=True, help="Print the whole report as JSON.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write the report as one page, with the curve and the failing cases.",
)
@click.option("--min-right", type=_SHARE, default=0.0, help="Exit 1 if right is under this.")
@click.option("--max-wrong", type=_SHARE, default=1.0, help="Exit 1 if wrong is over this.")
@click.option(
    "--max-false", type=_SHARE, default=1.0, help="Exit 1 if false answers are over this."
)
def command(
    cases: Path,
    json_wanted: bool,
    html: Path | None,
    min_right: float,
    max_wrong: float,
    max_false: float,
) -> None:
    """Score a case file. No conversation is stored."""
    import json
    from contextlib import closing

    from appliance.errors import ApplianceError
    from appliance.evaluation.cases import read_cases
    from appliance.evaluation.report import as_json, as_text, evaluate, require_measurable
    from appliance.evaluation.report_page import as_html
    from appliance.inference.installed import Models
    from appliance.turn.assistant import Assistant

    site, labelled = current_site(), read_cases(cases)
    require_measurable(labelled, wrong=max_wrong < 1, false_answers=max_false < 1)
    if html and not html.parent.is_dir():
        raise ApplianceError(f"There is no folder {html.parent}. Create it, or change --html.")
    if html and html.exists() and html.samefile(cases):
        raise ApplianceError("--html names the case file. Give the report another name.")
    with closing(Models(site)) as models:
        report = evaluate(Assistant(site, models), labelled)
    click.echo(json.dumps(as_json(report), ensure_ascii=False) if json_wanted else as_text(report))
    if html:
        html.write_text(as_html(report, cases.name), encoding="utf-8")
    if missed := report.overall.misses(min_right, max_wrong, max_false):
        raise ApplianceError(f"The floors are not met: {missed}. Read the failing cases.")
