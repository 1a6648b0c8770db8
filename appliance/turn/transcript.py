"""A conversation as it was lived: turns, operators' replies and notices, in order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import sqlalchemy as sa

from appliance.records.conversations import StoredTurn
from appliance.records.masking import mask
from appliance.records.notes import Note, notes_of


@dataclass(frozen=True, slots=True)
class Line:
    role: Literal["user", "assistant", "operator", "notice"]
    content: str
    created_at: str
    author: str | None = None
    trace_id: str | None = None


def transcript(db: sa.Connection, conversation_id: str, turns: Sequence[StoredTurn]) -> list[Line]:
    """`turns` come from `read_conversation`, which withholds what the reader may not see."""
    lines = []
    for turn in turns:
        lines.append(Line("user", turn.message, turn.created_at, trace_id=turn.trace_id))
        lines.append(
            Line("assistant", turn.reply["response"], turn.created_at, trace_id=turn.trace_id)
        )
    lines += [
        Line(n.role, n.content, n.created_at, n.author) for n in masked_notes(db, conversation_id)
    ]
    return sorted(lines, key=lambda line: line.created_at)


def masked_notes(db: sa.Connection, conversation_id: str) -> list[Note]:
    """As a transcript shows them. Only the two who are talking see them whole."""
    return [replace(note, content=mask(note.content)) for note in notes_of(db, conversation_id)]
