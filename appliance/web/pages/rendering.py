"""The templates' environment, and what every page inside the frame is given."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from litestar.params import QueryParameter
from litestar.plugins.jinja import JinjaTemplateEngine
from litestar.response import Template
from litestar.template import TemplateConfig

from appliance.errors import ApplianceError
from appliance.knowledge.report import last_report
from appliance.knowledge.view import View
from appliance.settings.section import read_toml
from appliance.settings.site import Site
from appliance.web.pages.console.roles import AUDIENCES
from appliance.web.services import Call, services_of

T = TypeVar("T")
WEB = Path(__file__).parents[1]
LABELS = read_toml(Path(__file__).with_name("labels.toml"))
STALE_AFTER = timedelta(hours=48)
PAGE_SIZE = 25
PageNumber = Annotated[int, QueryParameter(name="pagina", ge=1, le=1000)]
Days = Annotated[int, QueryParameter(name="dias", ge=1, le=90)]


def template_config(site: Site) -> TemplateConfig[JinjaTemplateEngine]:
    zone = site.settings.bank.timezone

    def local(moment: str | datetime) -> datetime:
        parsed = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
        return parsed.astimezone(zone)

    environment = Environment(
        loader=FileSystemLoader(WEB / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    static = b"".join(path.read_bytes() for path in sorted((WEB / "static").glob("*.*")))
    environment.globals.update(
        bank=site.settings.bank, labels=LABELS, url=url, release=zlib.crc32(static)
    )
    environment.filters.update(
        day=lambda day: f"{date.fromisoformat(str(day)):%d/%m/%Y}",
        moment=lambda moment: f"{local(moment):%d/%m/%Y %H:%M}",
        hour=lambda moment: f"{local(moment):%H:%M}",
        number=lambda value: f"{value:,.0f}",
        percent=lambda share: f"{100 * share:.0f} %",
    )
    return TemplateConfig(instance=JinjaTemplateEngine.from_environment(environment))


def url(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "", [])}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def page(request: Call, template: str, status: int = 200, /, **context: Any) -> Template:
    user = request.user
    frame = {
        "user": user,
        "csrf": request.state.get("csrf", ""),
        "console": [name for name, roles in AUDIENCES.items() if user.roles.intersection(roles)],
        "stale_since": _stale_since(services_of(request).site),
    }
    return Template(template, context=frame | context, status_code=status)


def fragment(template: str, /, **context: Any) -> Template:
    """A part of a page, for its script to put in place."""
    return Template(template, context=context, status_code=200)


def view_of(request: Call) -> View:
    services = services_of(request)
    services.check_ready()
    return services.assistant.view(request.user, services.site.today())


def domain_names(request: Call) -> dict[str, str]:
    """Empty with no index, so that the console still opens to say what is wrong."""
    with suppress(ApplianceError):
        domains = services_of(request).assistant.shelf.current().domains
        return {key: domain.name for key, domain in domains.items()}
    return {}


def window(number: int) -> tuple[int, int]:
    """A page's limit and offset. One row more than it shows tells whether another follows."""
    return PAGE_SIZE + 1, (number - 1) * PAGE_SIZE


def paged(rows: Sequence[T], number: int) -> dict[str, Any]:
    return {"rows": rows[:PAGE_SIZE], "page": number, "more": len(rows) > PAGE_SIZE}


def _stale_since(site: Site) -> datetime | None:
    with suppress(ApplianceError):  # A damaged report is for the documents page to show.
        report = last_report(site.data)
        if report and datetime.now(UTC) - report.finished_at > STALE_AFTER:
            return report.finished_at
    return None
