"""What an employee needs beside `/chat`: scans, operators' replies, and cases."""

from dataclasses import dataclass
from typing import Annotated

from litestar import get, post
from litestar.params import FromPath, QueryParameter

from appliance.errors import NotFoundError
from appliance.flows.path import Entry
from appliance.records import audit
from appliance.records.cases import Case, cases_of
from appliance.turn import cases
from appliance.turn.commit import ChatResponse, converse
from appliance.turn.reply import CaseStatus
from appliance.turn.scans import LARGEST_SCAN
from appliance.turn.updates import Updates, updates
from appliance.web.api.docs import NEEDS_TOKEN, problems
from appliance.web.rules import allow
from appliance.web.services import Call, services_of, typist

UserId = Annotated[str | None, QueryParameter(max_length=200, description="Required with a token.")]
Offset = Annotated[int, QueryParameter(ge=0, le=10**12)]
PAGE = 100


@dataclass(frozen=True, slots=True)
class CaseFile:
    case: CaseStatus
    entries: tuple[Entry, ...]
    """The summary that was confirmed."""


def case_file(case: Case) -> CaseFile:
    return CaseFile(cases.status_of(case), cases.content_of(case).entries)


@post(
    "/conversations/{conversation_id:str}/scan",
    status_code=200,
    opt=allow("employee"),
    request_max_body_size=LARGEST_SCAN,
    summary="Send an identity document's image, as the whole body, to the step that waits for it",
    security=NEEDS_TOKEN,
    responses=problems(400, 401, 403, 409, 413, 429, 503),
)
async def scan(
    request: Call,
    conversation_id: FromPath[str],
    user_id: UserId = None,
    message_id: Annotated[str | None, QueryParameter(max_length=200)] = None,
) -> ChatResponse:
    services, principal = services_of(request), typist(request, user_id)
    # Not multipart, whose large parts are spooled to disk.
    image = await request.body()
    return await services.take_turn(
        lambda: converse(
            services.assistant, services.records, principal, conversation_id, image, message_id
        ),
        conversation_id,
    )


@get(
    "/conversations/{conversation_id:str}/updates",
    opt=allow("employee", passive=True),
    sync_to_thread=True,
    summary="Operators' replies and notices after the note last shown",
    security=NEEDS_TOKEN,
    responses=problems(400, 401, 403, 429, 503),
)
def poll(
    request: Call, conversation_id: FromPath[str], user_id: UserId = None, after: Offset = 0
) -> Updates:
    return updates(services_of(request).records, typist(request, user_id), conversation_id, after)


@get(
    "/cases",
    opt=allow("employee"),
    sync_to_thread=True,
    summary=f"One's own cases, newest first, {PAGE} at a time",
    security=NEEDS_TOKEN,
    responses=problems(400, 401, 429, 503),
)
def own_cases(request: Call, user_id: UserId = None, offset: Offset = 0) -> list[CaseStatus]:
    principal = typist(request, user_id)
    with services_of(request).records.reading() as db:
        found = cases_of(db, principal.id, principal.user_id, PAGE, offset)
    return [cases.status_of(case) for case in found]


@get(
    "/cases/{folio:str}",
    opt=allow("employee", "auditor"),
    sync_to_thread=True,
    summary="A case and its confirmed summary",
    security=NEEDS_TOKEN,
    responses=problems(400, 401, 404, 429, 503),
)
def one_case(request: Call, folio: FromPath[str], user_id: UserId = None) -> CaseFile:
    records, principal = services_of(request).records, typist(request, user_id)
    with records.reading() as db:
        case = cases.visible_case(db, principal, folio.upper())
    if case is None:
        raise NotFoundError("You may read no case with that folio. Check the folio.")
    if not principal.owns(case):
        with records.writing() as db:
            audit.record(db, principal, "case.read", case.folio)
    return case_file(case)


routes = [scan, poll, own_cases, one_case]
