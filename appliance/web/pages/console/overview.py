"""How the assistant is doing, and how its documents stand."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import partial

from litestar import get
from litestar.response import Template
from litestar.types import ControllerRouterHandler

from appliance.access.folders import may_read
from appliance.errors import ApplianceError
from appliance.knowledge.report import last_report
from appliance.records.statistics import Figures, combined, figures_of
from appliance.web.pages.charts import Chart, chart
from appliance.web.pages.console.roles import AUDIENCES
from appliance.web.pages.rendering import (
    LABELS,
    Days,
    PageNumber,
    domain_names,
    page,
    paged,
    window,
)
from appliance.web.rules import allow
from appliance.web.services import Call, services_of

_RULE = allow(*AUDIENCES["overview"])
_SERIES = LABELS["series"]
_DOMAINS_DRAWN = 5


@get("/consola/indicadores", opt=_RULE, sync_to_thread=True)
def indicators(request: Call, days: Days = 30) -> Template:
    services = services_of(request)
    today, zone = services.site.today(), services.site.settings.bank.timezone
    dates = [today - timedelta(back) for back in reversed(range(days))]
    with services.records.reading() as db:
        daily = [figures_of(db, day, zone) for day in dates]
    whole, names = combined(daily), domain_names(request)
    drawn = [key for key, _ in whole.domains.most_common() if key][:_DOMAINS_DRAWN]
    return page(
        request,
        "console/indicators.html",
        days=days,
        whole=whole,
        names=names,
        charts=_charts(dates, daily, {key: names.get(key, key) for key in drawn}),
    )


@get("/consola/documentos", opt=_RULE, sync_to_thread=True)
def documents(request: Call, number: PageNumber = 1) -> Template:
    services = services_of(request)
    site = services.site
    try:
        report, fault = last_report(site.data), None
    except ApplianceError as error:
        report, fault = None, str(error)
    if report is None:
        return page(request, "console/documents.html", report=None, fault=fault)
    readable = partial(may_read, request.user, site.settings.access)
    withdrawn = services.assistant.shelf.withdrawn()
    rows = [
        entry.model_copy(
            update={
                "status": "withdrawn" if entry.path in withdrawn else entry.status,
                "replaced_by": entry.replaced_by if readable(entry.replaced_by or "") else None,
            }
        )
        for entry in report.documents
        if readable(entry.path)
    ]
    limit, offset = window(number)
    # A warning or a failure is free text, which may name any file.
    sees_all = all(readable(f"{folder.strip('/')}/") for folder in site.settings.access.folders)
    return page(
        request,
        "console/documents.html",
        report=report,
        total=len(rows),
        in_force=sum(row.status == "in_force" for row in rows),
        skipped=[entry for entry in report.skipped if readable(entry.path)],
        warnings=[entry for entry in report.warnings if readable(entry.path)],
        sees_all=sees_all,
        **paged(rows[offset : offset + limit], number),
    )


def _charts(
    dates: Sequence[date], daily: Sequence[Figures], domains: dict[str, str]
) -> dict[str, Chart]:
    volume = {name: [day.domains[key] for day in daily] for key, name in domains.items()}
    volume[_SERIES["other"]] = [
        sum(count for key, count in day.domains.items() if key not in domains) for day in daily
    ]
    resolved = [None if day.resolved is None else 100 * day.resolved for day in daily]
    refusals = {
        _SERIES[result]: [day.results[result] for day in daily]
        for result in ("no_information", "out_of_scope", "handoff")
    }
    latency = {
        _SERIES[name]: [day.latency(share) for day in daily]
        for name, share in (("median", 0.5), ("slow", 0.95))
    }
    return {
        "volume": chart(dates, volume, stacked=True),
        "resolved": chart(dates, {_SERIES["resolved"]: resolved}, stacked=False, top=100),
        "refusals": chart(dates, refusals, stacked=True),
        "latency": chart(dates, latency, stacked=False),
    }


routes: list[ControllerRouterHandler] = [indicators, documents]
