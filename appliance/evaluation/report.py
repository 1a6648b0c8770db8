"""Plays a case file and reports on it, as plain JSON values or as a few lines of text."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from appliance.errors import ApplianceError, UnavailableError
from appliance.evaluation.cases import Case
from appliance.evaluation.figures import Figures, Rate, figures
from appliance.evaluation.report_curve import curve
from appliance.evaluation.runs import Result, play
from appliance.turn.assistant import Assistant


@dataclass(frozen=True, slots=True)
class Report:
    results: Sequence[Result]
    profile: str
    floor: float
    curve: Mapping[float, Figures]

    @property
    def overall(self) -> Figures:
        return figures(self.results)

    @property
    def kinds(self) -> dict[str, tuple[Rate, Figures]]:
        """The cases passed, which also counts greetings and refusals, and the three figures."""
        groups: dict[str, list[Result]] = {}
        for result in sorted(self.results, key=lambda result: result.case.kind):
            groups.setdefault(result.case.kind, []).append(result)
        return {k: (Rate.of(r.right for r in group), figures(group)) for k, group in groups.items()}

    @property
    def latency(self) -> dict[str, float]:
        median, p95 = np.percentile([result.milliseconds for result in self.results], (50, 95))
        return {"median": round(float(median), 1), "p95": round(float(p95), 1)}

    @property
    def model_called(self) -> Rate:
        traces = (result.turn.trace for result in self.results)
        return Rate.of(bool(trace.model_calls) for trace in traces)

    @property
    def degraded(self) -> int:
        return sum(result.turn.trace.degraded for result in self.results)

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.results if not result.right]


def evaluate(assistant: Assistant, cases: Sequence[Case]) -> Report:
    _warm_up(assistant, cases[0])
    results = [play(assistant, case) for case in cases]
    return Report(results, assistant.models.profile, assistant.floor, curve(results, assistant))


def require_measurable(cases: Sequence[Case], wrong: bool, false_answers: bool) -> None:
    """A ceiling on a figure that has no cases would always be met."""
    if wrong and not any(case.answerable for case in cases):
        raise ApplianceError("No case is answerable. Add some, or leave out --max-wrong.")
    if false_answers and not any(case.kind == "unanswerable" for case in cases):
        raise ApplianceError(
            "No case is of kind 'unanswerable'. Add some, or leave out --max-false."
        )


def as_json(report: Report) -> dict[str, Any]:
    return {
        **_fractions(report.overall),
        "cases": len(report.results),
        "detail": _details(report.overall),
        "kinds": {
            kind: {"passed": _detail(passed), **_details(scored)}
            for kind, (passed, scored) in report.kinds.items()
        },
        "latency_ms": report.latency,
        "model_called": report.model_called.value,
        "degraded": report.degraded,
        "profile": report.profile,
        "floor": report.floor,
        "curve": [{"floor": floor, **_fractions(at)} for floor, at in report.curve.items()],
        "failures": [failure(result) for result in report.failures],
    }


def as_text(report: Report) -> str:
    overall, latency = report.overall, report.latency
    rows = {
        "cases": f"{len(report.results)}, on '{report.profile}' at a floor of {report.floor:.2f}",
        "right": str(overall.right),
        "wrong": str(overall.wrong),
        "false answers": str(overall.false_answers),
        "latency": f"median {latency['median']:.0f} ms, 95th percentile {latency['p95']:.0f} ms",
        "called the model": str(report.model_called),
    }
    if report.degraded:
        rows["model failed"] = f"in {report.degraded} turns"
    lines = [f"{name:<18}{value}" for name, value in rows.items()]
    lines += ["", "Passed, by kind (count and 95% interval):"]
    for kind, (passed, scored) in report.kinds.items():
        wrong = f", wrong {scored.wrong}" if scored.wrong.total else ""
        lines.append(f"  {kind:<18} {passed}{wrong}")
    if failing := [result.case.id for result in report.failures]:
        lines += ["", f"Failing: {', '.join(failing)}"]
    return "\n".join(lines)


def failure(result: Result) -> dict[str, Any]:
    case, reply = result.case, result.turn.reply
    return {
        "id": case.id,
        "kind": case.kind,
        "turns": case.turns,
        "why": _why(result),
        "expected": case.model_dump(include={"outcomes", "source", "max_chars"})
        | {"contains": case.keys},
        "outcome": reply.outcome,
        "response": reply.response,
        "sources": [*dict.fromkeys(citation.source for citation in reply.sources)],
        "trace": asdict(result.turn.trace),
    }


def _why(result: Result) -> str:
    case, reply = result.case, result.turn.reply
    if reply.outcome not in case.outcomes:
        return f"the outcome is {reply.outcome}, not {' or '.join(case.outcomes)}"
    if missing := len(case.keys) - case.keys_in(reply.response):
        return f"the reply lacks {missing} of {len(case.keys)} expected texts"
    if len(reply.response) > case.max_chars:
        return f"the reply has {len(reply.response)} characters, over {case.max_chars}"
    return f"{case.source} is not among the sources"


def _warm_up(assistant: Assistant, case: Case) -> None:
    assistant.models.warm_up()
    play(assistant, case)
    # The language model loads in the background, and one token waits for that. If it cannot
    # load, the report counts the turns that went without it.
    with suppress(UnavailableError):
        assistant.models.language_model.write("", "", 'root ::= "."', 1)


def _rates(scored: Figures) -> dict[str, Rate]:
    return {"right": scored.right, "wrong": scored.wrong, "false_answers": scored.false_answers}


def _fractions(scored: Figures) -> dict[str, float]:
    return {name: rate.value for name, rate in _rates(scored).items()}


def _details(scored: Figures) -> dict[str, dict[str, Any]]:
    return {name: _detail(rate) for name, rate in _rates(scored).items()}


def _detail(rate: Rate) -> dict[str, Any]:
    interval = [round(end, 4) for end in rate.interval]
    return {"value": rate.value, "count": rate.count, "total": rate.total, "interval": interval}
