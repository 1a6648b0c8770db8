"""An employee's own history and cases, and the help page."""

import uuid

from litestar import get
from litestar.params import FromPath
from litestar.response import Template
from litestar.types import ControllerRouterHandler

from appliance.errors import NotFoundError
from appliance.records.cases import cases_of, find_case
from appliance.records.listings import conversations_of
from appliance.turn.cases import standing_of, status_of
from appliance.web.pages.rendering import PageNumber, page, paged, url, window
from appliance.web.procedures.employees import case_file
from appliance.web.rules import EMPLOYEE, allow
from appliance.web.services import Call, services_of


@get("/historial", opt=EMPLOYEE, sync_to_thread=True)
def history(request: Call, number: PageNumber = 1) -> Template:
    with services_of(request).records.reading() as db:
        rows = conversations_of(db, request.user.id, *window(number))
    return page(request, "history.html", **paged([(row, _link(row.id)) for row in rows], number))


@get("/tramites", opt=EMPLOYEE, sync_to_thread=True)
def cases(request: Call, number: PageNumber = 1) -> Template:
    with services_of(request).records.reading() as db:
        rows = cases_of(db, request.user.id, request.user.user_id, *window(number))
    return page(request, "cases.html", **paged([*map(status_of, rows)], number))


@get("/tramites/{folio:str}", opt=EMPLOYEE, sync_to_thread=True)
def case(request: Call, folio: FromPath[str]) -> Template:
    with services_of(request).records.reading() as db:
        stored = find_case(db, folio)
    if stored is None or not request.user.owns(stored):
        raise NotFoundError("You have no case with that folio. Check the folio.")
    found = case_file(stored)
    standing = standing_of(found.case)
    return page(request, "case.html", case=found.case, standing=standing, entries=found.entries)


@get("/ayuda", opt=EMPLOYEE, sync_to_thread=True)
def help_page(request: Call) -> Template:
    idle = services_of(request).site.settings.access.idle_minutes
    return page(request, "help.html", idle_minutes=idle)


@get("/sesion", opt=allow("employee", passive=True))
async def session(request: Call) -> dict[str, str]:
    """Lets an open page learn that its session has ended, and leave the shared screen."""
    return {"user": request.user.id}


def _link(key: str) -> str:
    """A conversation that a script began under an id of its own can be read, but not resumed."""
    try:
        if str(uuid.UUID(key)) == key:
            return f"/conversacion/{key}"
    except ValueError:
        pass
    return url("/transcripcion", id=key)


routes: list[ControllerRouterHandler] = [history, cases, case, help_page, session]
