"""The typed result of a turn. HTTP, the browser and the command line render it."""

from dataclasses import dataclass
from typing import Literal

from appliance.flows.run import Progress
from appliance.records import cases, tickets

Outcome = Literal[
    "answer", "no_information", "out_of_scope", "greeting", "clarify", "handoff", "flow"
]
Tool = Literal["sql", "rag", "hybrid"]


@dataclass(frozen=True, slots=True)
class Citation:
    source: str
    """The file's name without its extension."""
    content: str
    score: float
    path: str
    title: str
    section: str | None = None
    page: int | None = None
    version: str | None = None
    date: str | None = None
    ocr: bool = False
    notice: str | None = None
    position: int | None = None
    """Of the sentence in its document."""


@dataclass(frozen=True, slots=True)
class Related:
    """A section to read. It carries no text, since it is not an answer."""

    source: str
    path: str
    title: str
    section: str
    page: int | None
    position: int


@dataclass(frozen=True, slots=True)
class CaseStatus:
    folio: str
    name: str
    status: cases.Status
    created_at: str
    due: str | None
    overdue: bool = False
    """Its delivery is late."""
    detail: str = ""
    """The receiving system's reference, or its reason for rejecting the case."""


@dataclass(frozen=True, slots=True)
class TicketStatus:
    status: tickets.Status
    queue: str
    operator: str | None = None


@dataclass(frozen=True, slots=True)
class Reply:
    response: str
    outcome: Outcome
    agent_used: Literal["orchestrator", "specialist"] = "orchestrator"
    tool_used: Tool | None = None
    sources: tuple[Citation, ...] = ()
    domain: str | None = None
    confidence: float = 1.0
    reason: str = ""
    options: tuple[str, ...] = ()
    related: tuple[Related, ...] = ()
    procedure: Progress | None = None
    case: CaseStatus | None = None
    ticket: TicketStatus | None = None
    served_by: Literal["assistant", "previous", "queue"] = "assistant"
    titles_from: tuple[str, ...] = ()
    """The folders of the documents whose titles a greeting or a refusal lists."""
