"""`appliance doctor`."""

from typing import TYPE_CHECKING

import click

from appliance.cli.main import current_site

if TYPE_CHECKING:
    from appliance.operations.doctor.findings import Finding
    from appliance.settings.site import Site


@click.command("doctor")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--live", is_flag=True, help="Only ask the running server whether it is well.")
@click.pass_context
def command(context: click.Context, as_json: bool, live: bool) -> None:
    """Check this machine and site, and say what to do. Exit 1 if a check fails."""
    import json
    from dataclasses import asdict

    site = current_site()
    if live:
        from appliance.operations.doctor.network import server

        findings = iter([("server", server(site))])
    else:
        from appliance.operations.doctor.examination import CHECKS, examine

        findings = examine(site, CHECKS | {"listening": _listening})
    rows = []
    for name, finding in findings:
        rows.append({"check": name, **asdict(finding)})
        if not as_json:
            click.echo(f"{finding.level:8} {name:14} {finding.text}")
    well = all(row["level"] != "failure" for row in rows)
    if as_json:
        click.echo(json.dumps({"ok": well, "findings": rows}, ensure_ascii=False))
    context.exit(0 if well else 1)


def _listening(site: "Site") -> "Finding":
    """What `serve` itself insists on, which is above the floor of the other checks."""
    from appliance.operations.doctor.findings import ok
    from appliance.web.server import check_certificate, check_exposure

    settings = site.settings.server
    check_exposure(settings)
    check_certificate(site)
    return ok(f"The settings allow serving on {settings.host}:{settings.port}.")
