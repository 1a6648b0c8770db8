"""Daily figures, summed from the hourly tallies that triggers keep beside the turns."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

import sqlalchemy as sa

_SUMS = sa.text(
    "SELECT measure, key, sum(total) FROM tallies WHERE hour >= :start AND hour < :stop"
    " GROUP BY measure, key"
)


@dataclass(frozen=True, slots=True)
class Figures:
    results: Counter[str]
    """Turns by outcome, but for `submitted` (a case was made) and `relayed` (to an operator)."""
    domains: Counter[str]
    latencies: Counter[str]
    """Questions searched for, by the milliseconds that they stayed under."""
    votes: Counter[str]

    @property
    def resolved(self) -> float | None:
        """The share of requests that ended in an answer or a case."""
        done = self.results["answer"] + self.results["submitted"]
        asked = done + self.results["no_information"] + self.results["handoff"]
        return done / asked if asked else None

    def latency(self, share: float) -> int | None:
        """The milliseconds that this share of the questions stayed under."""
        needed = share * self.latencies.total()
        for bound in sorted(self.latencies, key=int):
            needed -= self.latencies[bound]
            if needed <= 0:
                return int(bound)
        return None


def start_of(day: date, zone: tzinfo) -> str:
    """As the records write times."""
    return datetime.combine(day, time(), zone).astimezone(UTC).isoformat(timespec="milliseconds")


def figures_of(db: sa.Connection, day: date, zone: tzinfo) -> Figures:
    hours = {"start": start_of(day, zone)[:13], "stop": start_of(day + timedelta(1), zone)[:13]}
    sums: dict[str, Counter[str]] = defaultdict(Counter)
    for measure, key, total in db.execute(_SUMS, hours).all():
        sums[measure][key] = total
    return Figures(sums["result"], sums["domain"], sums["latency"], sums["vote"])


def combined(days: Iterable[Figures]) -> Figures:
    whole = Figures(Counter(), Counter(), Counter(), Counter())
    for day in days:
        whole.results.update(day.results)
        whole.domains.update(day.domains)
        whole.latencies.update(day.latencies)
        whole.votes.update(day.votes)
    return whole
