"""The long-lived parts that handlers use."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from litestar import Request
from litestar.connection import ASGIConnection
from litestar.datastructures import State

from appliance.access.principal import Principal
from appliance.access.rates import Rates
from appliance.errors import ApplianceError, UnavailableError
from appliance.records.database import Records
from appliance.turn.assistant import Assistant
from appliance.web.pool import TurnPool

T = TypeVar("T")
Call = Request[Principal, Any, State]


class Services:
    def __init__(self, assistant: Assistant, records: Records) -> None:
        self.site = assistant.site
        self.assistant = assistant
        self.records = records
        self.pool = TurnPool(self.site.settings.server)
        self.rates = Rates(self.site.settings.access)
        self.on_turn: list[Callable[[float], None]] = []
        """Each is told the seconds from a message's arrival to its reply."""
        self.on_response: list[Callable[[str, str, int], None]] = []
        """Each is told the method, the route's template and the status."""

    def check_ready(self) -> None:
        """A missing or damaged index is the server's fault, and not the request's."""
        try:
            self.assistant.shelf.current()
        except ApplianceError as error:
            raise UnavailableError(str(error)) from error

    async def take_turn(self, work: Callable[[], T], conversation: str | None = None) -> T:
        def when_ready() -> T:
            self.check_ready()
            return work()

        return await self.pool.run(when_ready, conversation)


def services_of(connection: ASGIConnection[Any, Any, Any, Any]) -> Services:
    services: Services = connection.app.state.services
    return services


def typist(request: Call, user_id: str | None) -> Principal:
    """The caller, and for a token the person that it says it speaks for."""
    if not request.user.is_token:
        return request.user
    if not user_id:
        raise ApplianceError("user_id is missing. Say who is typing.")
    return replace(request.user, user_id=user_id)
