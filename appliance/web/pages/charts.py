"""The geometry of the console's charts. A template draws it as SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

WIDTH, HEIGHT = 520, 170
LEFT, RIGHT, TOP, BOTTOM = 46, 506, 10, 148
_RULES, _MOST_DATES = 4, 8

Series = Mapping[str, Sequence[float | None]]
"""A value for each day, by name. None is a day with nothing to measure."""


@dataclass(frozen=True, slots=True)
class Point:
    day: date
    value: float
    x: float
    y: float
    height: float


@dataclass(frozen=True, slots=True)
class Chart:
    days: Sequence[date]
    series: Series
    points: dict[str, list[Point]]
    rules: list[tuple[float, float]]
    """Each value of the vertical axis, with its y."""
    dates: list[tuple[date, float]]
    bar: float
    """The width of a bar, or 0 for lines."""
    width, height, left, right = WIDTH, HEIGHT, LEFT, RIGHT


def chart(days: Sequence[date], series: Series, stacked: bool, top: float | None = None) -> Chart:
    columns = [[value or 0 for value in day] for day in zip(*series.values(), strict=True)]
    top = top or _round_top(max((sum(day) if stacked else max(day) for day in columns), default=0))
    step, scale = (RIGHT - LEFT) / len(days), (BOTTOM - TOP) / top
    xs = [round(LEFT + step * (index + 0.5), 1) for index in range(len(days))]
    floors = [0.0] * len(days)
    points: dict[str, list[Point]] = {name: [] for name in series}
    for name, values in series.items():
        for index, value in enumerate(values):
            if value is None or (stacked and not value):
                continue
            y = round(BOTTOM - (floors[index] + value) * scale, 1)
            points[name].append(Point(days[index], value, xs[index], y, round(value * scale, 1)))
            floors[index] += value if stacked else 0
    levels = (top * rule / _RULES for rule in range(_RULES + 1))
    return Chart(
        days,
        series,
        points,
        rules=[(level, round(BOTTOM - level * scale, 1)) for level in levels],
        dates=[*zip(days, xs, strict=True)][:: -math.ceil(len(days) / _MOST_DATES)],
        bar=round(step * 0.74, 1) if stacked else 0,
    )


def _round_top(highest: float) -> float:
    """The lowest top that puts every rule on a round, whole number."""
    least = max(1.0, highest / _RULES)
    unit = 10.0 ** math.floor(math.log10(least))
    steps = (factor * unit for factor in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10))
    return _RULES * next(step for step in steps if step >= least and step.is_integer())
