"""The figures that a set of results earns."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from appliance.evaluation.runs import Result


@dataclass(frozen=True, slots=True)
class Rate:
    count: int
    total: int

    @classmethod
    def of(cls, outcomes: Iterable[bool]) -> "Rate":
        listed = list(outcomes)
        return cls(sum(listed), len(listed))

    @property
    def value(self) -> float:
        return self.count / self.total if self.total else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        z2 = 1.96**2
        centre = (self.count + z2 / 2) / (self.total + z2)
        half = math.sqrt(z2 * (self.count * (1 - self.value) + z2 / 4)) / (self.total + z2)
        return max(0.0, centre - half), min(1.0, centre + half)

    def __str__(self) -> str:
        if not self.total:
            return "no cases"
        low, high = self.interval
        return f"{self.value:.1%} ({self.count}/{self.total}; {low:.0%} to {high:.0%})"


@dataclass(frozen=True, slots=True)
class Figures:
    right: Rate
    wrong: Rate
    false_answers: Rate

    def misses(self, least_right: float, most_wrong: float, most_false: float) -> str:
        """The floors that are not met, in words. Empty when all are."""
        checks = {
            f"right is under {least_right:.0%}": self.right.value < least_right,
            f"wrong is over {most_wrong:.0%}": self.wrong.value > most_wrong,
            f"false answers are over {most_false:.0%}": self.false_answers.value > most_false,
        }
        return " and ".join(text for text, missed in checks.items() if missed)

    def __str__(self) -> str:
        return f"right {self.right}, wrong {self.wrong}, false answers {self.false_answers}"


def figures(results: Sequence[Result]) -> Figures:
    answerable = [result for result in results if result.case.answerable]
    return Figures(
        right=Rate.of(result.right for result in answerable),
        wrong=Rate.of(result.answered and not result.right for result in answerable),
        false_answers=Rate.of(r.answered for r in results if r.case.kind == "unanswerable"),
    )


def calibration_error(stated: Sequence[tuple[float, bool]], bins: int = 10) -> float:
    """The mean gap between a stated probability and how often it came true, in equal-width bins."""
    gaps = [0.0] * bins
    for probability, true in stated:
        gaps[min(int(probability * bins), bins - 1)] += probability - true
    return sum(map(abs, gaps)) / max(1, len(stated))
