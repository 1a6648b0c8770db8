"""Compares shadow turns with the previous path, domain by domain."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from appliance.records.comparisons import Comparison
from appliance.spanish.values import disagree


@dataclass(frozen=True, slots=True)
class Agreement:
    same: int
    of: int
    """The turns on which both sides said something comparable."""


@dataclass(frozen=True, slots=True)
class DomainReport:
    domain: str | None
    turns: int
    outcomes: dict[str, int]
    """What this assistant would have done."""
    queued: int
    """Turns that the previous path did not answer."""
    outcome: Agreement
    routing: Agreement
    conflicting: tuple[str, ...]
    """Traces of the turns on which the two replies state different amounts or deadlines."""


def by_domain(comparisons: Iterable[Comparison]) -> list[DomainReport]:
    groups: dict[str | None, list[Comparison]] = defaultdict(list)
    for comparison in comparisons:
        groups[comparison.our_domain].append(comparison)
    return [_report(key, groups[key]) for key in sorted(groups, key=lambda key: key or "~")]


def _report(domain: str | None, turns: Sequence[Comparison]) -> DomainReport:
    return DomainReport(
        domain=domain,
        turns=len(turns),
        outcomes=dict(Counter(turn.our_outcome for turn in turns)),
        queued=sum(turn.their_response is None for turn in turns),
        outcome=_agreement([t.our_outcome == t.their_outcome for t in turns if t.their_outcome]),
        routing=_agreement([t.our_domain == t.their_domain for t in turns if t.their_domain]),
        conflicting=tuple(
            t.trace_id for t in turns if disagree(t.our_response, t.their_response or "")
        ),
    )


def _agreement(matches: Sequence[bool]) -> Agreement:
    return Agreement(sum(matches), len(matches))
