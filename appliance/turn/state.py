"""What a turn starts from: the conversation's own state, and what the records say around it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

from appliance.flows.run import Run
from appliance.records.cases import Case
from appliance.records.tickets import Ticket
from appliance.routing.context import Topic
from appliance.turn.reply import Reply


@dataclass(frozen=True, slots=True)
class State:
    """All that a conversation carries from one turn to the next."""

    topic: Topic = field(default_factory=Topic)
    run: Run | None = None
    remembered: dict[str, dict[str, str]] = field(default_factory=dict)
    """Values that earlier messages mentioned, by the procedure that could use them."""
    touched: datetime | None = None
    options: tuple[str, ...] = ()
    """Those that the last reply numbered, outside a procedure."""
    deadline: Reply | None = None
    """The last reply, if it quoted business days."""
    folio: str | None = None
    just_submitted: bool = False
    elsewhere: bool = False
    """The last turn went to the previous path."""


@dataclass(frozen=True, slots=True)
class Standing:
    """By default there are no records: no queue to join and no case to find."""

    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    ticket: Ticket | None = None
    """The conversation's open hand-off."""
    staffed: frozenset[str] | None = None
    interrupted: bool = False
    """An operator has written since the last turn, so a "sí" may be meant for them."""
    find_case: Callable[[str], Case | None] = lambda folio: None
    scan: Mapping[str, str] | None = None
    """The fields read from an identity document sent in place of a message."""
