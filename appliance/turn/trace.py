"""What a turn leaves behind to explain itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from appliance.answering.findings import Finding
from appliance.routing.desk import Decision
from appliance.turn.reply import Reply

_DOMAINS_KEPT = 5


@dataclass(frozen=True, slots=True)
class Trace:
    """Plain JSON values throughout."""

    snapshot: str
    stages: dict[str, float]
    """Milliseconds."""
    decision: dict[str, Any] = field(default_factory=dict)
    candidates: list[dict[str, Any]] = field(default_factory=list)
    model_calls: list[dict[str, Any]] = field(default_factory=list)
    degraded: bool = False
    """The language model failed, and the turn went on by evidence alone."""


def trace_of(
    snapshot: str,
    stages: dict[str, float],
    reply: Reply,
    decision: Decision | None = None,
    findings: Sequence[Finding] = (),
    writer_calls: Sequence[dict[str, Any]] = (),
) -> Trace:
    if decision is None:
        return Trace(snapshot, stages, unrouted(reply))
    route = decision.route
    summary = routed(decision) | {
        "context": decision.inquiry.context,
        "asks": [
            {
                "text": finding.ask.query.ask,
                "lookup": round(finding.ask.lookup.probability, 3) if finding.ask.lookup else None,
                "passages": round(finding.probability, 3),
            }
            for finding in findings
        ],
    }
    calls: list[dict[str, Any]] = []
    if route:
        likeliest = list(route.domains.items())[:_DOMAINS_KEPT]
        summary["domains"] = {key: round(chance, 3) for key, chance in likeliest}
        summary["in_scope"] = round(route.in_scope, 3)
        if chosen := route.opinion:
            calls.append(
                {
                    "job": "route",
                    "output": chosen.json,
                    "probabilities": chosen.probabilities,
                    "milliseconds": round(chosen.milliseconds, 1),
                }
            )
        elif route.model_called:
            calls.append({"job": "route", "error": "The language model did not answer in time."})
    candidates = [
        {
            "path": candidate.passage.source.path,
            "section": candidate.passage.sentence.section,
            "text": candidate.passage.sentence.text,
            "share": round(candidate.share, 3),
            "quoted": candidate.passage in finding.passages,
            **{name: round(candidate.features[name], 3) for name in ("cosine", "bm25", "reranker")},
        }
        for finding in findings
        if finding.judgement
        for candidate in finding.judgement.candidates
    ]
    calls += writer_calls
    degraded = any("error" in call for call in calls)
    return Trace(snapshot, stages, summary, candidates, calls, degraded)


def routed(decision: Decision) -> dict[str, Any]:
    """The decision as `appliance route` prints it."""
    return {
        "domain": decision.domain,
        "action": decision.verdict.action,
        "confidence": round(decision.confidence, 3),
        "entities": decision.entities,
        "missing": [*decision.verdict.missing],
        "reason": decision.verdict.reason,
        "model_called": bool(decision.route and decision.route.model_called),
    }


def unrouted(reply: Reply) -> dict[str, Any]:
    """The same, for a turn that code settled without the router."""
    progress = reply.procedure
    return {
        "domain": reply.domain,
        "action": reply.outcome,
        "confidence": reply.confidence,
        "entities": {"tramite": progress.flow, "estado": progress.status} if progress else {},
        "missing": [progress.field] if progress and progress.field else [],
        "reason": reply.reason,
        "model_called": False,
    }
