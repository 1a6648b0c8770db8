"""Knowledge gaps, and the evaluation cases made of them."""

import asyncio
import logging
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from functools import partial
from typing import Literal

from litestar import Litestar, Response, get, post
from litestar.params import FromPath, URLEncodedBody
from litestar.response import Redirect, Template
from litestar.types import ControllerRouterHandler
from pydantic import BaseModel, Field

from appliance.access.folders import may_read
from appliance.errors import ApplianceError, NotFoundError
from appliance.evaluation.cases import Case
from appliance.evaluation.gap_topics import group_gaps
from appliance.records import audit
from appliance.records.gap_cases import GapCase, remove_gap_case, save_gap_case, saved_gap_cases
from appliance.records.gaps import count_ungrouped, ranked_gaps
from appliance.records.masking import mask
from appliance.records.statistics import start_of
from appliance.spanish.text import tidy
from appliance.turn.pipeline import normalise
from appliance.web.pages.console.roles import AUDIENCES
from appliance.web.pages.rendering import Days, PageNumber, page, paged, view_of, window
from appliance.web.rules import allow
from appliance.web.services import Call, Services, services_of

_RULE = allow(*AUDIENCES["gaps"])
_PAUSE_SECONDS, _PAUSE_AFTER_FAULT_SECONDS = 2, 60
_KINDS = {"answer": "detail", "no_information": "unanswerable", "out_of_scope": "out_of_scope"}


class Draft(BaseModel):
    turns: str = Field(max_length=9000)
    outcome: Literal["answer", "no_information", "out_of_scope"]
    path: str = ""
    contains: str = Field("", max_length=2000)


@get("/consola/vacios", opt=_RULE, sync_to_thread=True)
def gaps(request: Call, days: Days = 30, number: PageNumber = 1) -> Template:
    services = services_of(request)
    settings = services.site.settings
    since = start_of(services.site.today() - timedelta(days - 1), settings.bank.timezone)
    readable = partial(may_read, request.user, settings.access)
    with services.records.writing() as db:
        audit.record(db, request.user, "gaps.read")
    with services.records.reading() as db:
        rows, waiting = ranked_gaps(db, since, readable, *window(number)), count_ungrouped(db)
    return page(request, "console/gaps.html", days=days, waiting=waiting, **paged(rows, number))


@get("/consola/casos", opt=_RULE, sync_to_thread=True)
def cases(request: Call, number: PageNumber = 1) -> Template:
    limit, offset = window(number)
    saved = _readable_cases(request)[offset : offset + limit]
    rows = [Case.model_validate_json(case.content) for case in saved]
    return page(request, "console/cases.html", **paged(rows, number))


@get("/consola/casos.jsonl", opt=_RULE, sync_to_thread=True)
def case_file(request: Call) -> Response[bytes]:
    lines = "".join(f"{case.content}\n" for case in reversed(_readable_cases(request)))
    headers = {"content-disposition": 'attachment; filename="casos.jsonl"'}
    return Response(lines.encode(), media_type="application/jsonl", headers=headers)


@post("/consola/casos", opt=_RULE, sync_to_thread=True)
def save_case(request: Call, data: URLEncodedBody[Draft]) -> Redirect:
    turns = tuple(mask(normalise(line)) for line in data.turns.splitlines() if tidy(line))
    answers = data.outcome == "answer"
    source = next((s for s in view_of(request).sources.values() if s.path == data.path), None)
    keys = [tuple(filter(None, map(tidy, line.split("|")))) for line in data.contains.splitlines()]
    if not turns or (data.path and source is None) or (answers and not any(keys)):
        raise ApplianceError(
            "A case needs a message, a document in force if it names one, and for an answer "
            "something that it must say. Complete the form."
        )
    case = Case(
        id=f"consola_{uuid.uuid4().hex[:12]}",
        kind=_KINDS[data.outcome],
        turns=turns,
        outcomes=(data.outcome,),
        source=source.name if source and answers else None,
        contains=tuple(filter(None, keys)) if answers else (),
    )
    line = case.model_dump_json(exclude_none=True, exclude={"evidence", "max_chars"})
    with services_of(request).records.writing() as db:
        save_gap_case(db, request.user, GapCase(case.id, data.path, line))
    return Redirect("/consola/casos", status_code=303)


@post("/consola/casos/{key:str}/quitar", opt=_RULE, sync_to_thread=True)
def remove_case(request: Call, key: FromPath[str]) -> Redirect:
    if all(case.id != key for case in _readable_cases(request)):
        raise NotFoundError("There is no such case. It may have been removed already.")
    with services_of(request).records.writing() as db:
        remove_gap_case(db, request.user, key)
    return Redirect("/consola/casos", status_code=303)


@asynccontextmanager
async def grouping_gaps(app: Litestar) -> AsyncIterator[None]:
    """Embedding a question is too slow for a turn's commit, and thousands too slow for a page."""
    services: Services = app.state.services
    stop = asyncio.Event()

    def group() -> None:
        group_gaps(services.records, services.assistant.models.embedder)

    async def repeat() -> None:
        pause = _PAUSE_SECONDS
        while True:
            try:
                await asyncio.wait_for(stop.wait(), pause)
                return
            except TimeoutError:
                pause = _PAUSE_SECONDS
            try:
                await asyncio.to_thread(group)
            except Exception:
                logging.getLogger(__name__).exception("Grouping gaps failed. It will be retried.")
                pause = _PAUSE_AFTER_FAULT_SECONDS

    task = asyncio.create_task(repeat())
    try:
        yield
    finally:
        stop.set()
        await task


def _readable_cases(request: Call) -> list[GapCase]:
    services = services_of(request)
    with services.records.reading() as db:
        saved = saved_gap_cases(db)
    access = services.site.settings.access
    return [case for case in saved if may_read(request.user, access, case.path)]


routes: list[ControllerRouterHandler] = [gaps, cases, case_file, save_case, remove_case]
