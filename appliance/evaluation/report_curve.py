"""What played cases would have scored at other floors. Nothing here reaches an employee."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from appliance.access.principal import COMMAND_LINE
from appliance.answering.findings import Finding
from appliance.answering.gate import Gate, Judgement
from appliance.answering.specialist import Specialist
from appliance.evaluation.figures import Figures, figures
from appliance.evaluation.runs import Result
from appliance.knowledge.query import Query
from appliance.knowledge.search import Hit
from appliance.knowledge.view import View
from appliance.turn import replies
from appliance.turn.assistant import Assistant

_FLOORS = (*(step / 20 for step in range(1, 20)), 0.98)


@dataclass(frozen=True, slots=True)
class _PastGate(Gate):
    """Repeats a turn's judgement. Passages that the turn did not judge count as no source."""

    past: Judgement | None = None

    def judge(self, query: Query, hits: Sequence[Hit], domains: Mapping[int, float]) -> Judgement:
        offered = {hit.passage.id for hit in hits}
        if self.past and all(c.passage.id in offered for c in self.past.candidates):
            return self.past
        return Judgement([], {}, 0.0)


def curve(results: Sequence[Result], assistant: Assistant) -> dict[float, Figures]:
    """By rising floor. The point at the served floor is the results' own figures."""
    view = assistant.view(COMMAND_LINE, assistant.site.today())
    floors = sorted({*_FLOORS, assistant.floor})
    rows = [_at_floors(result, floors, assistant, view) for result in results]
    return {floor: figures([row[n] for row in rows]) for n, floor in enumerate(floors)}


def with_findings(result: Result, findings: Sequence[Finding], view: View) -> Result:
    """The result, had the specialist found these."""
    if any(finding.answered for finding in findings):
        reply = replies.answer(findings, view)
    else:
        reply = replies.no_information(findings) if result.answered else result.turn.reply
    return replace(result, turn=replace(result.turn, reply=reply, findings=findings))


def _at_floors(
    result: Result, floors: Sequence[float], assistant: Assistant, view: View
) -> list[Result]:
    turn = result.turn
    if not turn.decision or not turn.decision.route:
        return [result] * len(floors)
    domains = turn.decision.route.domains
    chances = [
        stated.probability
        for finding in turn.findings
        for stated in (finding.ask.lookup, finding.judgement)
        if stated
    ]

    def cleared(floor: float) -> int:
        return sum(chance >= floor for chance in chances)

    def found(finding: Finding, floor: float) -> Finding:
        gate = _PastGate(None, assistant.calibration, past=finding.judgement)
        return Specialist(view, assistant.vocabulary, gate, floor, domains).find(finding.ask)

    # A reply changes only where the floor crosses one of the turn's own probabilities.
    known = {cleared(assistant.floor): result}
    for floor in floors:
        if cleared(floor) not in known:
            findings = [found(finding, floor) for finding in turn.findings]
            known[cleared(floor)] = with_findings(result, findings, view)
    return [known[cleared(floor)] for floor in floors]
