"""The work between turns: delivering cases, and telling people when something is late."""

import logging
import threading
from collections.abc import Callable
from functools import partial
from typing import Self

import sqlalchemy as sa

from appliance.connectors.delivery import Attempt, deliver, wait_after
from appliance.handoff.queue import expire_claims
from appliance.records import audit, outbox, tickets
from appliance.records.cases import find_case
from appliance.records.conversations import find_conversation
from appliance.records.database import Records, now
from appliance.records.masking import mask
from appliance.records.notes import add_note
from appliance.records.outbox import Delivery
from appliance.settings.site import Site
from appliance.turn import cases
from appliance.turn.scene import say

_POLL_SECONDS = 0.5
_LEASE_MARGIN_SECONDS = 2


class Courier:
    """Runs while it is entered. Each connector has a thread, so a stall holds up no other."""

    def __init__(self, site: Site, records: Records) -> None:
        self._site, self._records = site, records
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        self._stop.clear()
        connectors = self._site.settings.procedures.connectors
        jobs: list[Callable[[], None]] = [partial(self.deliver_due, name) for name in connectors]
        jobs += [self.report_overdue, partial(expire_claims, self._records)]
        self._threads = [
            threading.Thread(target=self._repeat, args=[job], daemon=True) for job in jobs
        ]
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        for thread in self._threads:
            # One that is still waiting for an answer is as good as crashed, which is safe.
            thread.join(_LEASE_MARGIN_SECONDS)

    def deliver_due(self, name: str) -> None:
        connector = self._site.settings.procedures.connectors[name]
        while delivery := self._take(name, connector.timeout_seconds + _LEASE_MARGIN_SECONDS):
            with self._records.reading() as db:
                case = find_case(db, delivery.folio)
            assert case, "the outbox has a foreign key to it"
            payload = {
                "folio": case.folio,
                "procedure": case.flow,
                "user_id": case.user_id,
                "created_at": case.created_at,
                "due": case.due,
                "values": cases.content_of(case).values,
            }
            attempt = deliver(connector, self._site.root, case.folio, payload)
            self._settle(delivery, attempt, wait_after(delivery.attempts + 1, connector))

    def report_overdue(self) -> None:
        with self._records.reading() as db:
            if not outbox.newly_overdue(db):
                return
        with self._records.writing() as db:
            for delivery in outbox.newly_overdue(db):
                outbox.update_pending(db, delivery.folio, overdue=True)
                _report(db, delivery, "overdue")

    def _take(self, name: str, lease: float) -> Delivery | None:
        """Taking only postpones the next attempt, so a crash leaves it to be tried again."""
        if self._stop.is_set() or outbox.is_paused(self._site.data):
            return None
        with self._records.reading() as db:
            if not outbox.next_due(db, name):
                return None
        with self._records.writing() as db:
            if delivery := outbox.next_due(db, name):
                until = outbox.later(lease)
                outbox.update_pending(
                    db, delivery.folio, attempts=delivery.attempts + 1, next_attempt_at=until
                )
            return delivery

    def _settle(self, delivery: Delivery, attempt: Attempt, wait: float) -> None:
        detail = attempt.detail if attempt.status == "delivered" else mask(attempt.detail)
        outcome = {"status": attempt.status, "detail": detail}
        with self._records.writing() as db:
            if not outbox.update_pending(
                db, delivery.folio, next_attempt_at=outbox.later(wait), **outcome
            ):
                return
            if attempt.status != "pending":
                action = f"case.{attempt.status}"
                audit.append(db, "outbox", delivery.connector, action, delivery.folio, {})
            case = find_case(db, delivery.folio)
            if attempt.status == "rejected" or (
                attempt.status == "delivered" and case and case.overdue
            ):
                _report(db, delivery, attempt.status)

    def _repeat(self, job: Callable[[], None]) -> None:
        pause = _POLL_SECONDS
        while not self._stop.wait(pause):
            try:
                job()
                pause = _POLL_SECONDS
            except Exception:
                # A full disk must not end deliveries for good, nor fill the log.
                logging.getLogger(__name__).exception(
                    "Work between turns failed. It will be retried."
                )
                pause = min(2 * pause, 60)


def _report(db: sa.Connection, delivery: Delivery, event: str) -> None:
    """Tells the employee, and leaves the queue one ticket that says how things now stand."""
    case = find_case(db, delivery.folio)
    assert case, "the outbox has a foreign key to it"
    conversation = find_conversation(db, case.conversation_id)
    # After a purge, someone else may have begun a conversation with the same id.
    own = conversation and (conversation.owner, conversation.user_id) == (case.owner, case.user_id)
    if own:
        heading = say("case.submitted", name=case.name, folio=case.folio)
        add_note(db, case.conversation_id, f"{heading} {cases.standing_of(cases.status_of(case))}")
    if earlier := tickets.open_for_case(db, case.folio):
        tickets.update_ticket(db, earlier.id, closed_at=now(), closed_by="system")
    if event != "delivered":
        ticket = tickets.Ticket(
            kind="delivery",
            queue=delivery.queue,
            conversation_id=case.conversation_id if own else None,
            user_id=case.user_id,
            reason=say(f"reason.{event}", folio=case.folio, detail=case.detail).strip(),
            domain=case.domain,
            folio=case.folio,
        )
        tickets.add_ticket(db, ticket)
