"""Checks of the models, the configuration and the index."""

from collections.abc import Iterator
from contextlib import closing

from appliance.access.folders import check_limits
from appliance.inference.installed import Models
from appliance.knowledge.report import last_report
from appliance.knowledge.shelf import Shelf
from appliance.operations.doctor.findings import Finding, aged, ok, warning
from appliance.settings.site import Site
from appliance.turn.assistant import Assistant


def models(site: Site) -> Iterator[Finding]:
    with closing(Models(site)) as installed:
        installed.verify()
        yield ok(f"Every file of the '{installed.profile}' profile matches its checksum.")
        installed.check_reference_outputs()
        yield ok("They give their reference outputs on this CPU.")


def configuration(site: Site) -> Finding:
    with closing(Models(site)) as installed:
        assistant = Assistant(site, installed)
    return ok(f"{len(assistant.domains)} domains and {len(assistant.flows)} procedures load.")


def index(site: Site) -> Iterator[Finding]:
    with closing(Models(site)) as installed:
        snapshot = Shelf(site.data, installed.checksums["embedder"]).current()
    check_limits(site.settings.access, (source.path for source in snapshot.sources.values()))
    if (report := last_report(site.data)) is None:
        yield warning("The snapshot's age is unknown. Run `appliance index`.")
        return
    remedy = "Run `appliance index`, and check appliance-index.timer."
    yield aged("The snapshot is intact, and last matched the corpus", report.finished_at, remedy)
    if report.failure:
        yield warning(f"The last run published nothing. {report.failure.cause}")
    if skipped := report.skipped:
        yield warning(f"Files not read: {len(skipped)}. Run `appliance index` to see why.")
