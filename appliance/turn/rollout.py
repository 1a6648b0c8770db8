"""Decides whose turn it is, while this assistant replaces another a part at a time."""

import logging
from dataclasses import dataclass, replace

from appliance.access.principal import COMMAND_LINE, Principal
from appliance.connectors.previous import PreviousReply, ask_previous
from appliance.errors import UnavailableError
from appliance.flows.machine import parked
from appliance.records.conversations import Conversation
from appliance.settings.procedures import RolloutSettings
from appliance.turn import handoffs
from appliance.turn.assistant import Assistant
from appliance.turn.pipeline import Turn, decide, set_scene
from appliance.turn.reply import Reply
from appliance.turn.scene import Result, say
from appliance.turn.state import Standing, State
from appliance.turn.trace import trace_of


@dataclass(frozen=True, slots=True)
class Shadow:
    ours: Reply
    theirs: PreviousReply | None


@dataclass(frozen=True, slots=True)
class Arrival:
    conversation: Conversation
    text: str
    message_id: str | None
    state: State
    standing: Standing


def take_turn(
    assistant: Assistant, principal: Principal, arrival: Arrival
) -> tuple[Turn, Shadow | None]:
    settings, today = assistant.site.settings.rollout, assistant.site.today()
    text, state, standing = arrival.text, arrival.state, arrival.standing
    why, ours = _barred(settings, principal), None
    # Whatever the switches say, an employee can talk to their operator, and can leave the queue.
    if why is None or standing.ticket:
        ours = decide(assistant, principal, text, state, today, standing)
        if principal == COMMAND_LINE or _is_queue_business(ours):
            return ours, None
        why = why or _gate(assistant, ours.reply, state)
        if why == "on":
            return ours, None
    scene = set_scene(assistant, principal, today, standing)
    with scene.watch.stage("previous"):
        theirs = _ask_previous(assistant, arrival)
    # Nothing of our own decision is kept: no procedure starts, and no case is made.
    state = State(
        topic=ours.state.topic if ours else state.topic,
        run=parked(state.run) if state.run else None,
        folio=state.folio,
        elsewhere=True,
    )
    domain, reason = ours.reply.domain if ours else None, say(f"reason.{why}")
    reply = Reply(
        say("ticket.elsewhere"), "handoff", domain=domain, reason=reason, served_by="queue"
    )
    if theirs:
        result = Result(replace(reply, response=theirs.response, served_by="previous"), state)
    else:
        result = handoffs.queued(scene, reply, state)
    trace = ours.trace if ours else trace_of(scene.view.snapshot.name, {}, reply)
    trace = replace(
        trace, stages=trace.stages | scene.watch.stages, decision=trace.decision | {"rollout": why}
    )
    turn = Turn(text, result.reply, result.state, trace, effect=result.effect)
    return turn, Shadow(ours.reply, theirs) if ours and why == "shadow" else None


def _barred(settings: RolloutSettings, principal: Principal) -> str | None:
    if principal == COMMAND_LINE:
        return None
    if not settings.enabled:
        return "disabled"
    return None if settings.users is None or principal.user_id in settings.users else "user"


def _is_queue_business(turn: Turn) -> bool:
    return turn.reply.ticket is not None and turn.reply.ticket.status != "waiting"


def _gate(assistant: Assistant, reply: Reply, state: State) -> str:
    settings = assistant.site.settings.rollout
    # A question asked midway belongs to the procedure, whatever it is about.
    domain = assistant.flows[reply.procedure.flow].domain if reply.procedure else reply.domain
    if domain:
        return settings.gates.get(domain, settings.default_gate)
    # A "sí" or an account number has no domain, and belongs to whoever asked for it.
    return "off" if state.elsewhere and reply.outcome != "greeting" else settings.default_gate


def _ask_previous(assistant: Assistant, arrival: Arrival) -> PreviousReply | None:
    site, conversation = assistant.site, arrival.conversation
    if (endpoint := site.settings.rollout.previous) is None:
        return None
    try:
        return ask_previous(
            endpoint,
            site.root,
            conversation.id,
            conversation.user_id,
            arrival.text,
            arrival.message_id,
        )
    except UnavailableError as error:
        logging.getLogger(__name__).warning("The turn goes to the queue. %s", error)
        return None
