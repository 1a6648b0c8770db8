"""Counts business days on a calendar that knows only the years written in it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from pydantic import field_validator

from appliance.settings.section import Section, read_toml, validated

FILE = "calendar.toml"


class _File(Section):
    holidays: dict[int, frozenset[date]] = {}  # noqa: RUF012 (Pydantic copies defaults)

    @field_validator("holidays")
    @classmethod
    def _in_their_years(cls, years: dict[int, frozenset[date]]) -> dict[int, frozenset[date]]:
        for year, days in years.items():
            if strays := [day for day in days if day.year != year]:
                raise ValueError(f"{min(strays)} is listed under {year}")
        return years


@dataclass(frozen=True, slots=True)
class Calendar:
    holidays: Mapping[int, frozenset[date]]

    def is_business_day(self, day: date) -> bool | None:
        """None beyond the calendar's years."""
        if day.year not in self.holidays:
            return None
        return day.weekday() < 5 and day not in self.holidays[day.year]

    def after(self, start: date, days: int) -> date | None:
        """Counts from the day after `start`. No days at all is the first business day from it."""
        day, left = (start, days) if days else (start - timedelta(1), 1)
        while left:
            day += timedelta(1)
            if (is_open := self.is_business_day(day)) is None:
                return None
            left -= is_open
        return day


def load_calendar(config: Path) -> Calendar:
    """A year in the site's own file replaces that year of the packaged one."""
    holidays: dict[int, frozenset[date]] = {}
    for path in (Path(__file__).with_name(FILE), *config.glob(FILE)):
        holidays |= validated(_File, read_toml(path), path).holidays
    return Calendar(holidays)
