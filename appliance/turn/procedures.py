"""Procedures within a turn: offering, starting and advancing them."""

from collections.abc import Sequence
from dataclasses import replace

from appliance.flows import machine
from appliance.flows.definition import Flow
from appliance.flows.folios import new_folio
from appliance.flows.intent import asks_how, read_intent
from appliance.flows.mentions import mentioned
from appliance.flows.prompts import prompt
from appliance.flows.run import Move
from appliance.routing.context import Topic
from appliance.routing.desk import Decision
from appliance.routing.policy import REQUESTED
from appliance.spanish.sayings import numbered
from appliance.turn import cases
from appliance.turn.reply import Reply
from appliance.turn.scene import NewCase, Result, Scene, say
from appliance.turn.state import State


def step(scene: Scene, text: str, state: State) -> tuple[Flow, Move] | None:
    """None when no procedure claims the message."""
    run, context = state.run, scene.context
    flow = scene.flow_of(run)
    if run is None or flow is None:
        return None
    if scene.standing.scan is not None:
        return flow, machine.propose_scan(flow, run, scene.standing.scan, context)
    if scene.standing.interrupted:
        run = machine.interrupted(run, context)
    if scene.standing.ticket and not machine.is_active(run, context) and scene.says("leave", text):
        return None
    if wanted := named(scene, text):
        if not machine.is_waiting(flow, run, context):
            return None
        if wanted is not flow and not machine.wants_text(flow, run, context):
            return flow, prompt(flow, run, context, say("busy", name=flow.name))
    move = machine.advance(flow, run, text, context)
    return None if move.yields == "message" else (flow, move)


def set_aside(scene: Scene, state: State) -> State:
    """The state once a message has passed its procedure by."""
    flow = scene.assistant.flows.get(state.run.flow) if state.run else None
    if state.run is None or flow is None or machine.has_stopped(flow, state.run, scene.context):
        return replace(state, run=None)
    return replace(state, run=machine.parked(state.run))


def named(scene: Scene, text: str) -> Flow | None:
    intent = read_intent(text, scene.assistant.startable(), scene.context.vocabulary)
    return intent.flow if intent else None


def requested(scene: Scene, text: str, decision: Decision) -> tuple[float, bool]:
    """The probability that a routed message asks to start something, and whether that is in doubt.

    The embedder judges what the usual phrases miss: "se mudó, vamos a ponerle la dirección nueva".
    """
    assistant, vocabulary = scene.assistant, scene.assistant.vocabulary
    if not assistant.flows or not decision.whole:
        return 0.0, False
    if read_intent(text, assistant.flows.values(), vocabulary):
        return 1.0, bool(decision.signals.unknown)  # Such words suggest some other errand.
    # The embedder knows a request when it sees one, but not whether a procedure does what it asks.
    return assistant.calibration.request(decision.whole.query.vector.tolist()), True


def asked_for(scene: Scene, text: str, state: State) -> Result | None:
    """The menu, or a procedure by its name or a trigger. Neither needs the router."""
    with scene.watch.stage("procedure"):
        if scene.assistant.startable() and scene.says("menu", text):
            return menu(scene.assistant.startable(), state)
        flow = named(scene, text)
        return start(scene, flow, text, state) if flow else None


def menu(flows: Sequence[Flow], state: State) -> Result:
    names = tuple(flow.name for flow in flows)
    text = "\n".join([say("menu"), *numbered(names)])
    reply = Reply(text, "clarify", reason=say("reason.menu"), options=names)
    return Result(reply, replace(state, options=names))


def start(scene: Scene, flow: Flow, text: str, state: State) -> Result:
    blank = scene.assistant.domain(flow.domain).kind == "deterministic"
    given = {} if blank else mentioned(flow, text, scene.context)
    earlier = {} if blank else state.remembered.get(flow.id, {})
    move = machine.begin(flow, given, earlier, scene.context)
    result = result_of(scene, flow, move, replace(state, topic=topic_of(flow)))
    return replace(result, reply=replace(result.reply, reason=say("reason.named", name=flow.name)))


def result_of(scene: Scene, flow: Flow, move: Move, state: State) -> Result:
    reply = Reply(
        move.text,
        "flow",
        "specialist",
        domain=flow.domain,
        reason=say("reason.step", name=flow.name),
        options=move.options,
        procedure=move.progress,
    )
    state = replace(state, run=move.run, remembered={})
    if move.submission is None:
        return Result(reply, state)
    case = NewCase(new_folio(flow.folio_prefix), flow, move.submission)
    text, status = cases.announced(case, scene.context.now)
    state = replace(state, folio=case.folio, just_submitted=True)
    return Result(replace(reply, response=text, case=status), state, effect=case)


def taken_up_again(aside: Result, flow: Flow, move: Move, state: State) -> Result:
    reply = replace(
        aside.reply,
        response=f"{aside.reply.response}\n\n{move.text}",
        domain=aside.reply.domain or flow.domain,
        options=move.options,
        procedure=move.progress,
    )
    return replace(aside, reply=reply, state=state)


def topic_of(flow: Flow) -> Topic:
    return Topic(flow.domain, flow.name, flow.name)


def remembered(scene: Scene, text: str, state: State, afresh: bool) -> dict[str, dict[str, str]]:
    earlier = {} if afresh else state.remembered
    with scene.watch.stage("procedure"):
        return {
            flow.id: values
            for flow in scene.assistant.startable()
            if (values := earlier.get(flow.id, {}) | mentioned(flow, text, scene.context))
        }


def with_offer(scene: Scene, text: str, result: Result, decision: Decision) -> Result:
    """Whoever asks how something is done is told, and may then have it started."""
    reply = result.reply
    if reply.outcome not in ("answer", "no_information") or reply.domain is None:
        return result
    steps = any(finding.passages and not finding.judgement for finding in result.findings)
    wished = decision.signals.request >= REQUESTED
    names = tuple(
        flow.name
        for flow in scene.assistant.startable(reply.domain)
        if wished or steps or asks_how(text, flow, scene.context.vocabulary)
    )
    if not names:
        return result
    line = say("offer", options=" · ".join(numbered(names)))
    reply = replace(reply, response=f"{reply.response}\n\n{line}", options=names)
    return replace(result, reply=reply, state=replace(result.state, options=names))
