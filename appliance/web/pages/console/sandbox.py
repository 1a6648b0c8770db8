"""The real pipeline with no effects. The page carries the state, so nothing at all is stored."""

from dataclasses import asdict

from litestar import get, post
from litestar.params import URLEncodedBody
from litestar.response import Template
from litestar.types import ControllerRouterHandler
from pydantic import BaseModel, TypeAdapter

from appliance.errors import ApplianceError, UnavailableError
from appliance.records.database import now
from appliance.records.keys import seal, unseal
from appliance.records.tickets import staffed_queues
from appliance.turn.pipeline import LONGEST_MESSAGE, decide, normalise
from appliance.turn.state import Standing, State
from appliance.web.pages.chat import starters
from appliance.web.pages.console.roles import AUDIENCES
from appliance.web.pages.exchange import Exchange
from appliance.web.pages.rendering import domain_names, fragment, page
from appliance.web.rules import allow
from appliance.web.services import Call, services_of

_RULE = allow(*AUDIENCES["sandbox"])
_STATE = TypeAdapter(State)
# The longest message, and a state that holds several as long.
_LARGEST_BODY = 512 * 1024


class Trial(BaseModel):
    text: str
    carried: str = ""


@get("/consola/pruebas", opt=_RULE, sync_to_thread=True)
def sandbox(request: Call) -> Template:
    return page(
        request, "console/sandbox.html", starters=starters(request), longest=LONGEST_MESSAGE
    )


@post("/consola/pruebas", opt=_RULE, request_max_body_size=_LARGEST_BODY)
async def try_message(request: Call, data: URLEncodedBody[Trial]) -> Template:
    normalise(data.text)
    return await services_of(request).take_turn(lambda: _tried(request, data))


def _tried(request: Call, trial: Trial) -> Template:
    services, user = services_of(request), request.user
    context = f"sandbox:{user.id}"
    with services.records.reading() as db:
        standing = Standing(staffed=staffed_queues(db))
        try:
            state = _STATE.validate_json(
                unseal(db, trial.carried, context) if trial.carried else "{}"
            )
        except UnavailableError:
            raise ApplianceError("That is no state of your sandbox. Reload the page.") from None
    turn = decide(services.assistant, user, trial.text, state, services.site.today(), standing)
    with services.records.reading() as db:
        carried = seal(db, _STATE.dump_json(turn.state).decode(), context)
    return fragment(
        "console/trial.html",
        exchange=Exchange(turn.message, turn.reply, now(), trace=asdict(turn.trace)),
        simulated=turn.effect is not None,
        carried=carried,
        names=domain_names(request),
    )


routes: list[ControllerRouterHandler] = [sandbox, try_message]
