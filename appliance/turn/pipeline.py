"""A turn, top to bottom. `decide` writes nothing; `commit.commit` stores what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from appliance.access.principal import Principal
from appliance.answering import wording
from appliance.answering.excerpts import Excerpts
from appliance.answering.findings import Finding
from appliance.answering.specialist import Specialist
from appliance.answering.writing.writer import Writer
from appliance.errors import ApplianceError
from appliance.flows.context import Context
from appliance.flows.hearing import picked
from appliance.knowledge.view import View
from appliance.routing.context import Topic
from appliance.routing.desk import Decision
from appliance.routing.policy import choose
from appliance.spanish.text import tidy
from appliance.stopwatch import Stopwatch
from appliance.turn import cases, deadlines, handoffs, procedures, replies
from appliance.turn.assistant import Assistant
from appliance.turn.reply import Reply
from appliance.turn.scene import Effect, Result, Scene, say
from appliance.turn.state import Standing, State
from appliance.turn.trace import Trace, routed, trace_of, unrouted

__all__ = ["LONGEST_MESSAGE", "State", "Turn", "decide", "normalise", "route_alone"]

LONGEST_MESSAGE = 4000


@dataclass(frozen=True, slots=True)
class Turn:
    message: str
    reply: Reply
    state: State
    trace: Trace
    decision: Decision | None = None
    findings: Sequence[Finding] = ()
    effect: Effect | None = None


def decide(
    assistant: Assistant,
    principal: Principal,
    message: str,
    state: State,
    today: date,
    standing: Standing | None = None,
) -> Turn:
    text = normalise(message)
    scene = set_scene(assistant, principal, today, standing or Standing())
    last, state = state, _carried_over(state, scene)
    result = (
        handoffs.with_operator(scene, text, state)
        or _next_customer(scene, text)
        or _in_procedure(scene, text, state)
    )
    if result is None:
        state = procedures.set_aside(scene, state)
        text = _option_meant(scene, text, last)
        result = (
            handoffs.leaving(scene, text, state)
            or cases.repeated(scene, text, last)
            or cases.asked_about(scene, text, state)
            or deadlines.asked_about(scene, text, last, state)
            or procedures.asked_for(scene, text, state)
            or _free_text(scene, text, state)
        )
    reply = handoffs.with_ticket(result.reply, scene.standing)
    snapshot, calls = scene.view.snapshot.name, scene.writer.calls
    trace = trace_of(snapshot, scene.watch.stages, reply, result.decision, result.findings, calls)
    return Turn(
        tidy(message), reply, result.state, trace, result.decision, result.findings, result.effect
    )


def route_alone(assistant: Assistant, principal: Principal, message: str) -> dict[str, Any]:
    """The decision on a first message, without answering it."""
    text = normalise(message)
    scene = set_scene(assistant, principal, assistant.site.today(), Standing())
    if asked := procedures.asked_for(scene, text, State()):
        return unrouted(asked.reply) | {"action": "start" if asked.state.run else "menu"}
    return routed(_route(scene, text, Topic()))


def normalise(message: str) -> str:
    if len(message) > LONGEST_MESSAGE:
        raise ApplianceError(f"The message is over {LONGEST_MESSAGE:,} characters. Shorten it.")
    if not (text := tidy(message)):
        raise ApplianceError("The message is empty. Write a question.")
    return text


def set_scene(assistant: Assistant, principal: Principal, today: date, standing: Standing) -> Scene:
    desk, view = assistant.open_desk(principal, today)
    context = Context(
        assistant.vocabulary,
        assistant.calendar,
        today,
        standing.now,
        timedelta(minutes=assistant.site.settings.procedures.idle_minutes),
        {process.id: process.facts for process in view.snapshot.table.processes},
        assistant.can_scan,
    )
    writer = Writer(assistant.models, assistant.jobs, Excerpts(view, assistant.vocabulary))
    return Scene(assistant, desk, view, context, standing, Stopwatch(), writer)


def _route(scene: Scene, text: str, topic: Topic) -> Decision:
    """The router's decision, judged again with what its domain allows."""
    decision = scene.desk.route(text, topic, scene.view, scene.watch)
    domain = scene.assistant.domain(decision.domain)
    request, tentative = procedures.requested(scene, text, decision)
    signals = replace(
        decision.signals,
        domain=None if handoffs.is_bare_plea(scene, decision) else decision.signals.domain,
        request=request,
        tentative=tentative,
        start_threshold=domain.to_start,
        allowed=domain.allowed,
        procedures=len(scene.assistant.startable(decision.domain)) if decision.domain else 0,
        menu_only=domain.kind == "deterministic",
    )
    return replace(decision, signals=signals, verdict=choose(signals))


def _carried_over(state: State, scene: Scene) -> State:
    """Options and deadlines last one turn, and remembered values until the counter is idle."""
    now = scene.context.now
    idle = state.touched is None or now - state.touched >= scene.context.idle
    return State(state.topic, state.run, {} if idle else state.remembered, now, folio=state.folio)


def _next_customer(scene: Scene, text: str) -> Result | None:
    if not scene.says("next_customer", text):
        return None
    return Result(
        Reply(say("next_customer"), "greeting", reason=say("reason.next_customer")), State()
    )


def _in_procedure(scene: Scene, text: str, state: State) -> Result | None:
    """No model is called here, not even for a question asked midway."""
    with scene.watch.stage("procedure"):
        if not (moved := procedures.step(scene, text, state)):
            return None
    flow, move = moved
    state = replace(state, run=move.run)
    if move.yields == "person":
        return handoffs.from_procedure(scene, flow, state)
    if move.yields == "question":
        aside = cases.asked_about(scene, text, state) or _aside(
            scene, text, procedures.topic_of(flow)
        )
        return procedures.taken_up_again(aside, flow, move, state)
    return procedures.result_of(scene, flow, move, state)


def _aside(scene: Scene, text: str, topic: Topic) -> Result:
    decision = scene.desk.route(text, topic, scene.view, scene.watch, use_model=False)
    findings = _consult_specialist(scene, decision) if decision.verdict.action == "answer" else []
    reply = _explained(_from_findings(scene, text, findings), decision, findings, scene.view)
    return Result(reply, State(), decision, findings)


def _option_meant(scene: Scene, text: str, last: State) -> str:
    """A number stands for the option that had it, and a yes for the only procedure offered."""
    if (index := picked(text, last.options, scene.context.vocabulary)) is not None:
        return last.options[index]
    offered = [flow.name for flow in scene.assistant.startable() if (flow.name,) == last.options]
    agrees = scene.says("accept", text) or scene.says("agree", text)
    return offered[0] if offered and agrees else text


def _free_text(scene: Scene, text: str, state: State) -> Result:
    view = scene.view
    decision = _route(scene, text, state.topic)
    findings: list[Finding] = []
    match decision.verdict.action:
        case "greeting":
            result = Result(replies.greeting(decision, view), state)
        case "out_of_scope":
            result = Result(replies.out_of_scope(view), state)
        case "clarify":
            asked = replies.clarify(decision, view)
            result = Result(asked, replace(state, options=asked.options))
        case "handoff":
            result = handoffs.from_decision(scene, decision, findings, state)
        case "menu":
            result = procedures.menu(scene.assistant.startable(decision.domain), state)
        case "start":
            result = procedures.start(
                scene, scene.assistant.startable(decision.domain)[0], text, state
            )
        case "answer":
            findings = scene.writer.choose(_consult_specialist(scene, decision))
            domain = scene.assistant.domain(_domain_quoted(decision, findings, view))
            worded = scene.writer.reword(findings, domain.instructions)
            result = Result(_from_findings(scene, text, findings, worded), state)
            if result.reply.outcome != "answer" and decision.verdict.hand_off_on_miss:
                result = handoffs.from_decision(scene, decision, findings, state)
    reply = _explained(result.reply, decision, findings, view)
    result = replace(result, reply=reply, decision=decision, findings=findings)
    if decision.verdict.action == "start":
        return result
    state = replace(
        result.state,
        topic=_next_topic(state.topic, decision, findings, reply),
        remembered=procedures.remembered(scene, text, state, decision.message.new_subject),
        deadline=reply if deadlines.quoted(reply) else None,
    )
    return procedures.with_offer(scene, text, replace(result, state=state), decision)


def _consult_specialist(scene: Scene, decision: Decision) -> list[Finding]:
    assert decision.route
    assistant, route = scene.assistant, decision.route
    plausible = {
        key: route.domains[key]
        for key in route.plausible
        if "answer" in assistant.domain(key).allowed
    }
    if not plausible:
        return []
    specialist = Specialist(
        scene.view, assistant.vocabulary, assistant.gate, assistant.floor, plausible
    )
    with scene.watch.stage("answer"):
        return [specialist.find(ask) for ask in decision.asks]


def _from_findings(
    scene: Scene, text: str, findings: list[Finding], worded: Sequence[Finding] = ()
) -> Reply:
    """A source, or no answer. However it is worded, its sources are verbatim."""
    if any(finding.answered for finding in findings):
        reply = replies.answer(findings, scene.view)
        if worded:
            reply = replace(reply, response=wording.answer(worded, scene.view))
        return deadlines.dated(scene, text, reply)
    return replies.no_information(findings)


def _explained(reply: Reply, decision: Decision, findings: list[Finding], view: View) -> Reply:
    return replace(
        reply,
        domain=reply.domain or _domain_quoted(decision, findings, view),
        confidence=round(decision.confidence, 3),
        reason=decision.verdict.reason,
    )


def _domain_quoted(decision: Decision, findings: list[Finding], view: View) -> str | None:
    """A source that clears the floor settles the domain."""
    for finding in findings:
        if finding.facts:
            return next(iter(finding.facts.query.processes), None)
        if finding.passages and decision.route:
            source, domains = finding.passages[0].source.id, view.snapshot.domains
            return next(k for k in decision.route.domains if source in domains[k].documents)
    return None if decision.verdict.action == "clarify" else decision.signals.domain


def _next_topic(topic: Topic, decision: Decision, findings: list[Finding], reply: Reply) -> Topic:
    if decision.whole is None or decision.verdict.action in ("out_of_scope", "handoff"):
        return topic
    query, follows = decision.whole.query, decision.inquiry.follows
    question = follows.question if follows else query.text
    best = next(
        (c.passage.id for f in findings if f.judgement for c in f.judgement.candidates), None
    )
    return Topic(reply.domain, question, query.ask, reply.outcome == "clarify", best)
