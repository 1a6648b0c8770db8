"""Dates as they are written in Mexico: "1o. de marzo de 2027", "15/mar/27", "15-03-2027"."""

import re
from dataclasses import dataclass
from datetime import date

from appliance.spanish.text import fold

MONTHS = (
    "enero",
    "febrero",
    "marzo",
    "abril",
    "mayo",
    "junio",
    "julio",
    "agosto",
    "septiembre",
    "octubre",
    "noviembre",
    "diciembre",
)
_MONTH_NUMBERS = {
    name: number for number, month in enumerate(MONTHS, 1) for name in (month, month[:3])
} | {"setiembre": 9, "sept": 9}
_MONTH = rf"(?P<month>{'|'.join(_MONTH_NUMBERS)})\b\.?"
_DAY = r"(?P<day>\d{1,2}|primero)(?:ro|o|°)?\.?"
_FORMS = tuple(
    re.compile(rf"(?<![\w/])(?<!\d[.,]){form}(?![\d/]|[.,]\d)")
    for form in (
        r"(?P<year>\d{4})[-/.](?P<month>\d{1,2})[-/.](?P<day>\d{1,2})",
        r"(?P<day>\d{1,2}) ?(?P<mark>[-/]) ?(?P<month>\d{1,2}) ?(?P=mark) ?(?P<year>\d{4}|\d\d)",
        r"(?P<day>\d{1,2})(?P<mark>\.)(?P<month>\d{1,2})\.(?P<year>\d{4})",
        rf"{_DAY}[-/]{_MONTH}[-/](?P<year>\d{{4}}|\d\d)",
        rf"{_DAY} (?:de )?{_MONTH},? (?:del? )?(?:ano )?(?P<year>\d{{4}})",
        rf"{_MONTH} {_DAY},? (?:del? )?(?P<year>\d{{4}})",
        rf"{_DAY}(?: de | |[-/]){_MONTH}",
    )
)


@dataclass(frozen=True, slots=True)
class WrittenDate:
    value: date
    ambiguous: bool
    """All in digits, and another real date if the month came first, as in 03/04/2027."""


def find_dates(text: str, year: int | None = None) -> list[WrittenDate]:
    """The real dates in a text, in order, read day first.

    A date written with no year ("15 de marzo") takes `year`, and is left out without it.
    """
    rest = fold(text)
    found: dict[int, WrittenDate] = {}
    for form in _FORMS:
        for match in form.finditer(rest):
            if written := _read(match.groupdict(), year):
                found[match.start()] = written
        rest = form.sub(lambda match: "#" * len(match[0]), rest)
    return [found[start] for start in sorted(found)]


def write_date(value: date) -> str:
    """As in "15 de marzo de 2027"."""
    return f"{value.day} de {MONTHS[value.month - 1]} de {value.year}"


def _read(parts: dict[str, str], year: int | None) -> WrittenDate | None:
    if "year" in parts:
        year = int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0)
    if year is None:
        return None
    day = 1 if parts["day"] == "primero" else int(parts["day"])
    month = _MONTH_NUMBERS.get(parts["month"]) or int(parts["month"])
    try:
        value = date(year, month, day)
    except ValueError:
        return None
    return WrittenDate(value, ambiguous="mark" in parts and day <= 12 and day != month)
