"""The documents that a person may read: listed, searched, shown, and as their original files."""

import re
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from litestar import get
from litestar.concurrency import sync_to_thread
from litestar.params import QueryParameter
from litestar.response import File, Template
from litestar.types import ControllerRouterHandler

from appliance.answering.wording import facts
from appliance.errors import ApplianceError, NotFoundError
from appliance.knowledge.passages import Passage, Source
from appliance.knowledge.processes import Process
from appliance.knowledge.view import View
from appliance.routing.context import Topic
from appliance.spanish.text import fold, stem, tidy, words
from appliance.web.pages.assets import INERT
from appliance.web.pages.excerpt import excerpt, mark_of
from appliance.web.pages.exchange import MOST_MARKS
from appliance.web.pages.prose import cells, labels_of
from appliance.web.pages.rendering import PageNumber, fragment, page, paged, url, view_of, window
from appliance.web.rules import EMPLOYEE
from appliance.web.services import Call, services_of

Where = Annotated[str, QueryParameter(name="ruta")]
Beside = Annotated[bool, QueryParameter(name="panel")]
_MARK = re.compile(r"[0-9]{1,7}-[0-9a-f]{8}")
_MOST_RESULTS, _MOST_TITLES = 15, 5
# The browser's own viewer has to load, which `sandbox` would forbid.
_PDF = {"content-security-policy": "script-src 'none'; frame-ancestors 'self'"}


@get("/biblioteca", opt=EMPLOYEE)
async def library(
    request: Call,
    sought: Annotated[str, QueryParameter(name="q", max_length=200)] = "",
    number: PageNumber = 1,
) -> Template:
    if text := tidy(sought):
        return await services_of(request).take_turn(lambda: _results(request, text))
    return await sync_to_thread(_listing, request, number)


@get("/documento", opt=EMPLOYEE, sync_to_thread=True)
def document(
    request: Call,
    path: Where,
    marks: Annotated[list[str] | None, QueryParameter(name="frase", max_items=MOST_MARKS)] = None,
    at: Annotated[int | None, QueryParameter(name="en", ge=0, lt=10**7)] = None,
    start: Annotated[int | None, QueryParameter(name="desde", ge=0, lt=10**7)] = None,
    beside: Beside = False,
) -> Template:
    if not all(map(_MARK.fullmatch, marks or ())):
        raise ApplianceError("The link's `frase` is malformed. Open the citation again.")
    view = view_of(request)
    shown = excerpt(view, _source(view, path), marks or (), at, start)
    return _shown(request, "document", beside, excerpt=shown, marks=marks)


@get("/tabla", opt=EMPLOYEE, sync_to_thread=True)
def process_table(
    request: Call, row: Annotated[str, QueryParameter(name="fila")] = "", beside: Beside = False
) -> Template:
    view = view_of(request)
    snapshot = view.snapshot
    if not snapshot.table.processes:
        raise NotFoundError("This site has no process table. Add corpus/procesos.csv.")
    # Worded as a reply words them.
    blank = Process("", "", dict.fromkeys(snapshot.table.labels, "-"), None, 0)
    return _shown(
        request,
        "table",
        beside,
        processes=snapshot.table.processes,
        columns=dict(zip(blank.facts, labels_of(cells(facts(blank, view))), strict=False)),
        warning=snapshot.table_notice,
        cited=row.rpartition(" ")[2],
        loaded=snapshot.meta["built_at"],
        path=snapshot.meta["table"],
    )


@get("/original", opt=EMPLOYEE, sync_to_thread=True)
def original(request: Call, path: Where) -> File:
    """Only a PDF opens in the browser. HTML, and any other file, is bytes to save."""
    view = view_of(request)
    table = view.snapshot.original_table() if path == view.snapshot.meta["table"] else None
    copy: Path = table or view.snapshot.original(_source(view, path))
    if not copy.is_file():
        raise NotFoundError("The original file is missing. Run `appliance index`.")
    pdf = path.lower().endswith(".pdf")
    return File(
        copy,
        filename=PurePosixPath(path).name,
        media_type="application/pdf" if pdf else "application/octet-stream",
        content_disposition_type="inline" if pdf else "attachment",
        headers=_PDF if pdf else INERT,
    )


def _shown(request: Call, name: str, beside: bool, **context: Any) -> Template:
    if beside:
        return fragment(f"{name}.html", beside=True, **context)
    return page(request, f"{name}.html", beside=False, **context)


def _source(view: View, path: str) -> Source:
    for source in view.sources.values():
        if source.path == path:
            return source
    raise NotFoundError("No document in force that you may read has that path. See /biblioteca.")


def _listing(request: Call, number: int) -> Template:
    view = view_of(request)
    sources = sorted(
        view.sources.values(), key=lambda s: (s.path.rpartition("/")[0], fold(s.title))
    )
    limit, offset = window(number)
    return page(
        request,
        "library.html",
        sought="",
        total=len(sources),
        has_table=bool(view.snapshot.table.processes),
        **paged(sources[offset : offset + limit], number),
    )


def _results(request: Call, text: str) -> Template:
    """The assistant's own first-stage search: one hit a section, holding a word of the query."""
    services = services_of(request)
    desk, view = services.assistant.open_desk(request.user, services.site.today())
    _, ask = desk.gather(desk.read(text, view), Topic(), view)
    terms = ask.query.terms
    stems = {s for term in terms for group in ({term.stem}, *term.synonyms) for s in group}
    sections: dict[tuple[int, str], Passage] = {}
    for passage in (hit.passage for hit in ask.hits):
        if any(term.match(passage.caption_stems.union(passage.stems)) for term in terms):
            sections.setdefault((passage.source.id, passage.sentence.section), passage)
    passages = [*sections.values()]
    asked = {stem(word) for word in words(text)}
    titles = [s for s in view.sources.values() if asked and asked <= {*map(stem, words(s.title))}]
    results = [
        (p, _link(p), _highlighted(p.sentence.text, stems)) for p in passages[:_MOST_RESULTS]
    ]
    return page(request, "library.html", sought=text, titles=titles[:_MOST_TITLES], results=results)


def _link(passage: Passage) -> str:
    mark = mark_of(passage.position, passage.sentence.text)
    return url("/documento", ruta=passage.source.path, frase=mark)


def _highlighted(text: str, stems: set[str]) -> list[tuple[str, bool]]:
    return [
        (piece, any(stem(word) in stems for word in words(piece)))
        for piece in re.split(r"(\w+)", text)
    ]


routes: list[ControllerRouterHandler] = [library, document, process_table, original]
