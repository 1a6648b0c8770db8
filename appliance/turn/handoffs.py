"""Hand-off within a turn: joining the queue, talking to an operator, and leaving."""

from collections.abc import Sequence
from dataclasses import replace

from appliance.answering import wording
from appliance.answering.findings import Finding
from appliance.flows.definition import Flow
from appliance.flows.machine import parked
from appliance.handoff.queue import is_staffed
from appliance.records.tickets import Ticket
from appliance.routing.desk import Decision
from appliance.spanish.sayings import numbered
from appliance.spanish.text import words
from appliance.spanish.vocabulary import outside
from appliance.turn.citations import related
from appliance.turn.reply import Reply, TicketStatus
from appliance.turn.scene import LeaveTicket, OpenTicket, Result, Scene, say
from appliance.turn.state import Standing, State

# Below this, naming a domain's area or using its queue would mislead more often than help.
_LIKELY = 0.5


def is_bare_plea(scene: Scene, decision: Decision) -> bool:
    """With no subject of its own, a request for a person is about whatever came before."""
    vocabulary = scene.context.vocabulary
    plea = (
        vocabulary.phrases[kind] for kind in ("contact", "person", "plea", "courtesy", "padding")
    )
    rest = set(outside(words(decision.message.text), *plea)) - vocabulary.stop - vocabulary.filler
    return decision.message.wants_person and not rest


def from_decision(
    scene: Scene, decision: Decision, findings: Sequence[Finding], state: State
) -> Result:
    sure = decision.verdict.action == "handoff"
    text = wording.say("handoff_asked" if sure else "handoff_unsure")
    domain = decision.domain if decision.confidence >= _LIKELY else None
    if is_bare_plea(scene, decision):
        domain = state.topic.domain
    return queued(scene, Reply(text, "handoff", domain=domain, related=related(findings)), state)


def from_procedure(scene: Scene, flow: Flow, state: State) -> Result:
    text = f"{wording.say('handoff_asked')} {say('left_pending')}"
    reason = say("reason.person", name=flow.name)
    return queued(scene, Reply(text, "handoff", domain=flow.domain, reason=reason), state)


def queued(scene: Scene, reply: Reply, state: State) -> Result:
    """A conversation has one open ticket at most."""
    standing, settings = scene.standing, scene.assistant.site.settings.handoff
    queue = standing.ticket.queue if standing.ticket else scene.assistant.queue(reply.domain)
    area = scene.context.facts.get(reply.domain or "", {}).get("area_responsable")
    if not area and (domain := scene.view.snapshot.domains.get(reply.domain or "")):
        area = domain.name if scene.assistant.domain(domain.id).description else None
    named = [wording.say("responsible_area", area=area)] if area else []
    if standing.staffed is None:
        return Result(replace(reply, response=" ".join([reply.response, *named])), state)
    wait = say(
        "ticket.queued" if is_staffed(queue, standing.staffed, settings) else "ticket.unstaffed"
    )
    options = (say("ticket.leave_queue"),)
    text = "\n".join([" ".join([reply.response, wait, *named]), *numbered(options)])
    reply = replace(reply, response=text, options=options, ticket=TicketStatus("waiting", queue))
    effect = None if standing.ticket else OpenTicket(queue)
    return Result(reply, replace(state, options=options), effect=effect)


def with_operator(scene: Scene, text: str, state: State) -> Result | None:
    """While a ticket is claimed, every message is the operator's, but the one that leaves."""
    ticket = scene.standing.ticket
    if ticket is None or ticket.status != "claimed":
        return None
    state = replace(state, run=parked(state.run) if state.run else None)
    reply = Reply(
        say("ticket.relayed", operator=ticket.operator_name),
        "handoff",
        domain=ticket.domain,
        reason=say("reason.relayed"),
        options=(say("ticket.leave"),),
    )
    return leaving(scene, text, state) or Result(reply, state)


def leaving(scene: Scene, text: str, state: State) -> Result | None:
    ticket = scene.standing.ticket
    if ticket is None or not scene.says("leave", text):
        return None
    reply = Reply(
        " ".join([say("ticket.left"), *[say("left_pending")] * bool(state.run)]),
        "handoff",
        domain=ticket.domain,
        reason=say("reason.left"),
        ticket=TicketStatus("closed", ticket.queue),
    )
    return Result(reply, state, effect=LeaveTicket(ticket.id))


def with_ticket(reply: Reply, standing: Standing) -> Reply:
    if reply.ticket or standing.ticket is None:
        return reply
    return replace(reply, ticket=status_of(standing.ticket))


def status_of(ticket: Ticket) -> TicketStatus:
    operator = ticket.operator_name if ticket.status == "claimed" else None
    return TicketStatus(ticket.status, ticket.queue, operator)
