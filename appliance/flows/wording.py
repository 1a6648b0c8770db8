"""The sentences of a procedure, and its values as employees read them."""

from datetime import date
from decimal import Decimal
from pathlib import Path

from appliance.flows.definition import Collect, Lookup
from appliance.spanish.amounts import pesos
from appliance.spanish.dates import write_date
from appliance.spanish.sayings import Sayings

say = Sayings(Path(__file__).with_name("wording.toml"))
WEEKDAYS = ("lunes", "martes", "miércoles", "jueves", "viernes", "sábado", "domingo")


def long_date(day: date) -> str:
    return f"{WEEKDAYS[day.weekday()]} {write_date(day)}"


def shown(step: Collect | Lookup, value: str) -> str:
    if not value:
        return say("absent")
    if isinstance(step, Lookup):
        return value
    match step.type:
        case "choice":
            return next(option.label for option in step.options if option.value == value)
        case "yes_no":
            return say(f"option.{value}")
        case "amount":
            return pesos(Decimal(value))
        case "date":
            return long_date(date.fromisoformat(value))
        case "card" | "clabe":
            # The check digit has already caught a slip, and the screen faces a counter.
            return say("ending", digits=value[-4:])
        case _:
            return value
