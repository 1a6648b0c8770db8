"""The typed result of a turn. HTTP, the browser and the command line render it."""

from dataclasses import dataclass
from typing import Literal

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
