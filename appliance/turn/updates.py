"""What has reached an employee's conversation since they last looked."""

from dataclasses import dataclass

from appliance.access.principal import Principal
from appliance.records.database import Records
from appliance.records.notes import Note, mark_seen, notes_of
from appliance.records.tickets import open_handoff
from appliance.turn.commit import own_conversation
from appliance.turn.handoffs import status_of
from appliance.turn.reply import TicketStatus


@dataclass(frozen=True, slots=True)
class Updates:
    notes: tuple[Note, ...]
    ticket: TicketStatus | None


def updates(records: Records, principal: Principal, conversation_id: str, after: int) -> Updates:
    """`after` is the id of the last note shown. Those up to it will not open the next reply."""
    with records.reading() as db:
        own_conversation(db, principal, conversation_id)
        notes, ticket = notes_of(db, conversation_id), open_handoff(db, conversation_id)
    if shown := [note.id for note in notes if note.id <= after and not note.seen]:
        with records.writing() as db:
            mark_seen(db, conversation_id, shown[-1])
    fresh = tuple(note for note in notes if note.id > after)
    return Updates(fresh, status_of(ticket) if ticket else None)
