"""A turn, top to bottom. `decide` writes nothing; `commit.commit` stores what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from appliance.access.principal import Principal
from appliance.answering.specialist import Finding, Specialist
from appliance.errors import ApplianceError
from appliance.knowledge.view import View
from appliance.routing.context import Topic
from appliance.routing.desk import Decision
from appliance.spanish.text import tidy
from appliance.stopwatch import Stopwatch
from appliance.turn import replies
from appliance.turn.assistant import Assistant
from appliance.turn.reply import Reply
from appliance.turn.trace import Trace, trace_of

LONGEST_MESSAGE = 4000


@dataclass(frozen=True, slots=True)
class State:
    """All that a conversation carries from one turn to the next."""

    topic: Topic = field(default_factory=Topic)


@dataclass(frozen=True, slots=True)
class Turn:
    message: str
    reply: Reply
    state: State
    trace: Trace
    decision: Decision | None = None
    findings: Sequence[Finding] = ()


def decide(
    assistant: Assistant, principal: Principal, message: str, state: State, today: date
) -> Turn:
    text = normalise(message)
    watch = Stopwatch()
    desk, view = assistant.open_desk(principal, today)
    decision = desk.route(text, state.topic, view, watch)
    findings: list[Finding] = []
    match decision.verdict.action:
        case "greeting":
            reply = replies.greeting(decision, view)
        case "out_of_scope":
            reply = replies.out_of_scope(view)
        case "clarify":
            reply = replies.clarify(decision, view)
        case "handoff":
            reply = replies.handoff(decision, view)
        case "answer":
            with watch.stage("answer"):
                findings = _consult_specialist(assistant, decision, view)
                reply = _from_findings(decision, findings, view)
    reply = replace(
        reply,
        domain=_domain_quoted(decision, findings, view),
        confidence=round(decision.confidence, 3),
        reason=decision.verdict.reason,
    )
    state = replace(state, topic=_remembered(state.topic, decision, reply))
    trace = trace_of(view.snapshot.name, watch.stages, decision, findings)
    return Turn(text, reply, state, trace, decision, findings)


def normalise(message: str) -> str:
    if len(message) > LONGEST_MESSAGE:
        raise ApplianceError(f"The message is over {LONGEST_MESSAGE:,} characters. Shorten it.")
    if not (text := tidy(message)):
        raise ApplianceError("The message is empty. Write a question.")
    return text


def _consult_specialist(assistant: Assistant, decision: Decision, view: View) -> list[Finding]:
    assert decision.route
    plausible = {key: decision.route.domains[key] for key in decision.route.plausible}
    specialist = Specialist(view, assistant.vocabulary, assistant.gate, assistant.floor, plausible)
    return [specialist.find(ask) for ask in decision.asks]


def _from_findings(decision: Decision, findings: list[Finding], view: View) -> Reply:
    """A source, or no answer."""
    if any(finding.answered for finding in findings):
        return replies.answer(findings, view)
    if decision.verdict.hand_off_on_miss:
        return replies.handoff(decision, view, findings)
    return replies.no_information(findings)


def _domain_quoted(decision: Decision, findings: list[Finding], view: View) -> str | None:
    """A source that clears the floor settles the domain."""
    for finding in findings:
        if finding.facts:
            return next(iter(finding.facts.query.processes), None)
        if finding.passages and decision.route:
            source, domains = finding.passages[0].source.id, view.snapshot.domains
            return next(k for k in decision.route.domains if source in domains[k].documents)
    return None if decision.verdict.action == "clarify" else decision.domain


def _remembered(topic: Topic, decision: Decision, reply: Reply) -> Topic:
    if decision.whole is None or decision.verdict.action in ("out_of_scope", "handoff"):
        return topic
    query, follows = decision.whole.query, decision.inquiry.follows
    question = follows.question if follows else query.text
    return Topic(reply.domain, question, query.ask, reply.outcome == "clarify", reply.options)
