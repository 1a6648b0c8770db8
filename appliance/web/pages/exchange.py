"""A turn as a page draws it, and a conversation's turns in order with its notes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from appliance.records.conversations import StoredTurn
from appliance.records.feedback import Feedback
from appliance.records.notes import Note
from appliance.spanish.sayings import numbered
from appliance.turn.reply import Citation, Reply
from appliance.turn.scene import say
from appliance.web.pages.excerpt import mark_of
from appliance.web.pages.prose import Part, shape
from appliance.web.pages.rendering import url

_REPLY = TypeAdapter(Reply)
# A link to a very long list marks its start, and stays within what proxies take.
MOST_MARKS = 100


@dataclass(frozen=True, slots=True)
class Reference:
    """The sentences quoted from one section, or one row of the process table."""

    citation: Citation
    link: str


@dataclass(frozen=True, slots=True)
class Exchange:
    message: str
    reply: Reply
    created_at: str
    trace_id: str | None = None
    trace: Mapping[str, Any] | None = None
    feedback: Feedback | None = None
    role = "turn"

    @property
    def plain(self) -> str:
        """The reply without its numbered options, which are buttons here."""
        options = numbered(self.reply.options)
        offer = say("offer", options=" · ".join(options))
        return self.reply.response.removesuffix(offer).removesuffix("\n".join(options)).strip()

    @property
    def parts(self) -> list[Part]:
        return shape(self.plain, summary=self.reply.procedure is not None)

    @property
    def relayed(self) -> bool:
        """The message went to an operator, and the reply says only that."""
        ticket = self.reply.ticket
        return self.reply.outcome == "handoff" and ticket is not None and ticket.status == "claimed"

    @property
    def references(self) -> list[Reference]:
        sections: dict[tuple[str, str], list[Citation]] = {}
        for citation in self.reply.sources:
            # The items of one article differ only in their clause, which follows a comma.
            section = (citation.section or "").partition(", ")[0]
            sections.setdefault((citation.path, section), []).append(citation)
        return [Reference(group[0], _link(group)) for group in sections.values()]

    @property
    def quoted(self) -> bool:
        """Its text is something to copy or print."""
        return self.reply.outcome == "answer" or self.reply.case is not None


def stored_exchange(turn: StoredTurn, feedback: Feedback | None = None) -> Exchange:
    reply = _REPLY.validate_python(turn.reply)
    return Exchange(turn.message, reply, turn.created_at, turn.trace_id, turn.trace, feedback)


def in_order(exchanges: Iterable[Exchange], notes: Iterable[Note]) -> list[Exchange | Note]:
    lines: list[Exchange | Note] = [*exchanges, *notes]
    return sorted(lines, key=lambda line: line.created_at.replace("Z", "+00:00"))


def _link(citations: Sequence[Citation]) -> str:
    first = citations[0]
    if first.position is None:
        return url("/tabla", fila=first.section)
    marks = [mark_of(c.position, c.content) for c in citations if c.position is not None]
    return url("/documento", ruta=first.path, frase=marks[:MOST_MARKS])
