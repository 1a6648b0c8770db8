"""Dates as people type them at a counter: "ayer", "el lunes", "3 de enero", "03/01/27"."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from appliance.flows.wording import WEEKDAYS
from appliance.spanish import dates
from appliance.spanish.amounts import number_from_words
from appliance.spanish.text import fold

When = Literal["past", "future", "any"]

_DAYS = [fold(day) for day in WEEKDAYS]
_NEAR = {
    "hoy": 0, "esta manana": 0, "ayer": -1, "anoche": -1, "antier": -2, "anteayer": -2,
    "antes de ayer": -2, "antenoche": -2, "pasado manana": 2, "manana": 1,
}  # fmt: skip
_MONTH = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in dates.MONTHS) + "|sept|setiembre"
_COUNT = r"[0-9]{1,3}|treinta y uno|[a-z]+"
_DATE = re.compile(
    rf"(?<![\w/.,$-])(?:(?:(?:{'|'.join(_DAYS)}|hoy|ayer),? )?(?:"
    r"(?P<digits>[0-9]{1,4}[/.-][0-9]{1,2}[/.-][0-9]{1,4})|(?P<short>[0-9]{1,2}/[0-9]{1,2})"
    rf"|(?P<day>[0-9]{{1,2}}|treinta y uno|[a-z]{{3,12}})(?:o|ro)?(?: de |[ /-])(?P<month>{_MONTH})"
    r"(?:(?:,? (?:del? )?|[/-])(?P<year>(?:19|20)[0-9]{2}|(?<=[/-])[0-9]{2})(?! pesos)"
    r"| del (?P<last_year>ano pasado))?"
    rf")|(?P<way>hace|en|dentro de) (?P<count>{_COUNT}) (?P<unit>dia|semana)s?"
    r"(?P<business> habil(?:es)?)?"
    rf"|(?P<next>proximo )?(?P<weekday>{'|'.join(_DAYS)})"
    r"(?: (?P<number>[0-9]{1,2}))?(?P<which> pasado| proximo| que viene| de la semana pasada)?"
    rf"|(?<!la )(?P<near>{'|'.join(_NEAR)}))(?![\w/]|[.,-][0-9])"
)


@dataclass(frozen=True, slots=True)
class TypedDate:
    day: date | None
    """None when there is no such day, or it cannot be worked out."""
    start: int
    end: int


def typed_dates(text: str, today: date, when: When = "any") -> list[TypedDate]:
    """`when` settles a missing year or week. Positions are those of the folded text."""
    found = []
    for match in _DATE.finditer(fold(text)):
        if (word := match["day"] or match["count"]) and _count(word) is None:
            continue
        if match["business"]:  # No calendar is at hand. "En 5 días hábiles" is a term, not a day.
            found += [TypedDate(None, *match.span())] * (match["way"] == "hace")
            continue
        try:
            found.append(TypedDate(_day(match, today, when), *match.span()))
        except ValueError:
            found.append(TypedDate(None, *match.span()))
    return found


def _count(word: str) -> int | None:
    if word.isdigit():
        return int(word)
    number = 1 if word == "primero" else number_from_words(word)
    return int(number) if number and number < 1000 else None


def _day(match: re.Match[str], today: date, when: When) -> date:
    if match["near"]:
        return today + timedelta(_NEAR[match["near"]])
    if match["way"]:
        days = (_count(match["count"]) or 0) * (7 if match["unit"] == "semana" else 1)
        return today + timedelta(-days if match["way"] == "hace" else days)
    if match["weekday"]:
        return _weekday(match, today, when)
    if match["digits"]:
        return _written(match["digits"], today)
    day_and_month = match["short"] or f"{_count(match['day'])}/{match['month']}"
    if year := match["year"] or (match["last_year"] and today.year - 1):
        return _written(f"{day_and_month}/{year}", today)
    # Read in a leap year, so that 29 February is judged in the year that it turns out to mean.
    day, now = _written(f"{day_and_month}/2000", today), today.replace(year=2000)
    shift = (when == "future" and day < now) - (when == "past" and day > now)
    return day.replace(year=today.year + shift)


def _written(text: str, today: date) -> date:
    if not (found := dates.find_dates(text)):
        raise ValueError(text)
    day = found[0].value
    # "14/05/85" is a birthday.
    abbreviated = str(day.year) not in text
    return day.replace(year=day.year - 100) if abbreviated and day.year > today.year + 10 else day


def _weekday(match: re.Match[str], today: date, when: When) -> date:
    ahead = _DAYS.index(match["weekday"]) - today.weekday()
    which = match["which"] or match["next"] or ""
    forward = "pasad" not in which and (bool(which) or when == "future")
    if "semana" in which:
        day = today + timedelta(ahead - 7)
    elif forward:
        day = today + timedelta(ahead % 7 or 7)
    else:
        day = today - timedelta(-ahead % 7 or 7 * bool(which))
    if not match["number"]:
        return day
    # "El lunes 11" is the nearest Monday that has that number.
    for weeks in range(5):
        if (candidate := day + timedelta(weeks=weeks if forward else -weeks)).day == int(
            match["number"]
        ):
            return candidate
    raise ValueError(match[0])
