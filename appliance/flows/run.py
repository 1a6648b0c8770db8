"""The state of a procedure between turns, and what one turn of it yields."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

from appliance.flows.path import Entry

Mode = Literal["asking", "choosing", "stuck", "resuming", "parked"]


@dataclass(frozen=True, slots=True)
class Run:
    flow: str
    touched: datetime
    values: dict[str, str] = field(default_factory=dict)
    proposed: dict[str, str] = field(default_factory=dict)
    """Remembered or scanned, and of no effect until the employee accepts them."""
    origin: Literal["memory", "scan"] = "memory"
    mode: Mode = "asking"
    failures: int = 0
    summary: dict[str, str] | None = None
    """The values that the last reply asked the employee to confirm."""


@dataclass(frozen=True, slots=True)
class Progress:
    """A procedure as a page draws it."""

    flow: str
    name: str
    status: Literal[
        "collecting", "proposing", "confirming", "paused", "stopped", "cancelled", "submitted"
    ]
    entries: tuple[Entry, ...] = ()
    """The values so far. While confirming they are the summary; while proposing, the proposal."""
    done: int = 0
    total: int = 0
    """An estimate, until every branch is settled."""
    field: str | None = None
    type: str | None = None
    accepts_scan: bool = False


@dataclass(frozen=True, slots=True)
class Submission:
    values: dict[str, str]
    entries: tuple[Entry, ...]
    business_days: int | None
    due: date | None
    connector: str | None
    closing: str


@dataclass(frozen=True, slots=True)
class Move:
    run: Run | None
    """None once the procedure is over."""
    text: str = ""
    options: tuple[str, ...] = ()
    progress: Progress | None = None
    yields: Literal["question", "person", "message"] | None = None
    """The message is not the procedure's to answer. After a question, `text` takes it up again."""
    submission: Submission | None = None
