"""What an operator may do with a ticket. Each act is one transaction, so a claim has one winner."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from appliance.errors import ApplianceError, ConflictError, NotFoundError
from appliance.records import audit, tickets
from appliance.records.database import Records, now
from appliance.records.notes import add_note, notes_of
from appliance.records.outbox import later
from appliance.records.tickets import Ticket
from appliance.settings.procedures import HandoffSettings
from appliance.spanish.sayings import Sayings
from appliance.spanish.text import tidy

LONGEST_REPLY = 4000
_EVERY_OPEN_QUEUE = "*"
_say = Sayings(Path(__file__).with_name("wording.toml"))


@dataclass(frozen=True, slots=True)
class Operator:
    id: str
    name: str
    groups: frozenset[str] = frozenset()

    @property
    def user_id(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class Queue:
    """The queues as one operator may work them."""

    records: Records
    settings: HandoffSettings
    operator: Operator

    def report_for_duty(self, queues: Collection[str] = ()) -> None:
        """For those queues, or for all that the operator may see, until `duty_minutes` pass."""
        covered = set(queues or (_EVERY_OPEN_QUEUE, *self.settings.groups)) - self._hidden
        with self.records.writing() as db:
            tickets.set_duty(db, self.operator.id, covered, later(60 * self.settings.duty_minutes))

    def leave_duty(self) -> None:
        with self.records.writing() as db:
            tickets.set_duty(db, self.operator.id, (), now())

    def open_tickets(
        self, queues: Collection[str] = (), limit: int = 100, offset: int = 0
    ) -> list[Ticket]:
        with self.records.reading() as db:
            return tickets.open_tickets(db, queues, self._hidden, limit, offset)

    def read(self, key: int) -> Ticket:
        with self.records.reading() as db:
            return self._visible(db, key)

    def claim(self, key: int) -> Ticket:
        """Claiming one's own ticket again extends the claim."""
        with self.records.writing() as db:
            ticket = self._visible(db, key)
            if ticket.status == "closed":
                raise ConflictError(f"Ticket {key} is closed. Take another.")
            if ticket.status == "claimed" and ticket.operator != self.operator.id:
                raise ConflictError(f"{ticket.operator_name} has ticket {key}. Take another.")
            if ticket.status == "waiting":
                _tell(db, ticket, "claimed", self.operator.name)
                audit.record(db, self.operator, "ticket.claim", str(key))
            return self._renewed(db, key)

    def reply(self, key: int, text: str) -> Ticket:
        if len(text) > LONGEST_REPLY or not tidy(text):
            raise ApplianceError(f"A reply needs 1 to {LONGEST_REPLY:,} characters. Rewrite it.")
        lines = "\n".join(map(tidy, text.strip().splitlines()))
        name = self.operator.name
        with self.records.writing() as db:
            ticket = self._held(db, key)
            if ticket.conversation_id is None:
                raise ConflictError(f"Ticket {key} has no conversation left. Call the employee.")
            unread = [note for note in notes_of(db, ticket.conversation_id) if not note.seen]
            # The same words again, before the employee has read them, are a retry.
            if [(note.author, note.content) for note in unread[-1:]] != [(name, lines)]:
                add_note(db, ticket.conversation_id, lines, name)
                audit.record(db, self.operator, "ticket.reply", str(key))
            return self._renewed(db, key)

    def release(self, key: int) -> Ticket:
        with self.records.writing() as db:
            _release(db, self._held(db, key))
            audit.record(db, self.operator, "ticket.release", str(key))
            return self._visible(db, key)

    def close(self, key: int) -> Ticket:
        with self.records.writing() as db:
            _tell(db, self._held(db, key), "closed", self.operator.name)
            tickets.update_ticket(db, key, closed_at=now(), closed_by="operator")
            audit.record(db, self.operator, "ticket.close", str(key))
            return self._visible(db, key)

    @property
    def _hidden(self) -> set[str]:
        limited = self.settings.groups.items()
        return {queue for queue, groups in limited if not groups & self.operator.groups}

    def _visible(self, db: sa.Connection, key: int) -> Ticket:
        ticket = tickets.find_ticket(db, key)
        if ticket is None or ticket.queue in self._hidden:
            raise NotFoundError(f"There is no ticket {key} in your queues. Check its number.")
        return ticket

    def _held(self, db: sa.Connection, key: int) -> Ticket:
        ticket = self._visible(db, key)
        if ticket.status != "claimed" or ticket.operator != self.operator.id:
            raise ConflictError(f"You do not hold ticket {key}. Claim it first, if it is open.")
        return ticket

    def _renewed(self, db: sa.Connection, key: int) -> Ticket:
        until = later(60 * self.settings.claim_minutes)
        holder = {"operator": self.operator.id, "operator_name": self.operator.name}
        tickets.update_ticket(db, key, claimed_until=until, **holder)
        return self._visible(db, key)


def is_staffed(queue: str, staffed: Collection[str], settings: HandoffSettings) -> bool:
    return queue in staffed or (_EVERY_OPEN_QUEUE in staffed and queue not in settings.groups)


def expire_claims(records: Records) -> None:
    """A lapsed claim already counts for nothing. This tells the employee."""
    with records.reading() as db:
        if not tickets.lapsed_claims(db):
            return
    with records.writing() as db:
        for ticket in tickets.lapsed_claims(db):
            _release(db, ticket)


def _release(db: sa.Connection, ticket: Ticket) -> None:
    _tell(db, ticket, "released", ticket.operator_name)
    tickets.update_ticket(db, ticket.id, operator=None, operator_name=None, claimed_until=None)


def _tell(db: sa.Connection, ticket: Ticket, event: str, operator: str | None) -> None:
    if ticket.kind == "handoff" and ticket.conversation_id:
        add_note(db, ticket.conversation_id, _say(event, operator=operator))
