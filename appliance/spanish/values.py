"""The kinds of value that a sentence holds, and the quantities that it states."""

import re
from functools import lru_cache

from appliance.spanish.amounts import number_from_words
from appliance.spanish.text import fold

_NUMERAL = (
    r"(?:un[oa]?|dos|tres|cuatro|cinco|seis|siete|ocho|nueve|diez|once|doce|trece|catorce|quince"
    r"|dieci\w+|veint\w+|treinta|cuarenta|cincuenta|sesenta|setenta|ochenta|noventa|cien|ciento"
    r"|\w{3,7}cient[oa]s|quinient[oa]s|mil|millon|millones)"
)
_NUMBER = rf"(?:\d[\d,.]{{0,15}}|{_NUMERAL}(?: (?:y )?{_NUMERAL}){{0,6}})"
_HOURS_IN = {"minuto": 1 / 60, "hora": 1, "dia": 24, "semana": 168, "mes": 720, "ano": 8760}
_QUANTITY = re.compile(
    rf"\$ ?(?P<pesos>\d[\d,.]*)|\b(?P<number>{_NUMBER})\)?(?: \([\w ]{{1,40}}\))? ?"
    rf"(?P<unit>%|(?:{'|'.join(_HOURS_IN)}|peso|udi|dolar|por ciento)(?=e?s?\b))"
    r"(?:e?s? (?P<calendar>habil|natural))?"
)
_KINDS = {
    kind: re.compile(pattern)
    for kind, pattern in {
        "duration": rf"\b{_NUMBER}\)?(?: \([\w ]+\))? (?:{'|'.join(_HOURS_IN)}|segundo|h\b|min\b)"
        r"|inmediat|mismo dia|dia habil|dia siguiente|en el (?:acto|momento)|\bdiari|semanal"
        r"|mensual|mestral|anual|quincenal|plazo de|\b(?:dias|horas|meses)\b[^:·]{0,20}: \d",
        "money": r"\$|\bpesos\b|\budis?\b|\bumas?\b|unidad(?:es)? de (?:medida|inversion)|salario"
        r"|dolar|euro|gratuit|sin costo|\bno (?:\w+ ){1,3}(?:costo|comision)|sin comision|%"
        r"|por ciento",
        "percent": r"%|por ciento|puntos|veces",
        "phone": r"\d{2,4}[ -]?\d{3,4}[ -]?\d{4}|\bext(?:ension|\.)? ?\d",
        "email": r"\w@\w",
        "hours": r"\d:\d\d|\blas? \w+ horas|24 horas",
        "number": rf"\d|\b(?!un[oa]?\b){_NUMERAL}\b|\buna? (?:sol[oa]|vez|ano|mes|dia|hora)",
        "definition": r"^[^:,]{2,60}[:,] |se entiende|se entendera|significa"
        r"|se considera|\bes (?:el|la|una?)\b",
    }.items()
}
KINDS = frozenset(_KINDS)
_MARKER = re.compile(r"^(?:paso:? )?\d+(?:\.\d+)*[.)]? ")


@lru_cache(maxsize=20_000)
def holds(text: str, kind: str) -> bool:
    return bool(_KINDS[kind].search(_MARKER.sub("", fold(text))))


def quantities(text: str) -> dict[str, set[tuple[float, str]]]:
    """Amounts with their units, by dimension: time, money or percent."""
    found: dict[str, set[tuple[float, str]]] = {}
    for match in _QUANTITY.finditer(fold(text)):
        value = _value(match["pesos"] or match["number"])
        unit = (match["unit"] or "peso").replace("por ciento", "%")
        dimension = "time" if unit in _HOURS_IN else "percent" if unit == "%" else "money"
        if value is not None:
            unit = f"{unit} {match['calendar'] or ''}".strip()
            found.setdefault(dimension, set()).add((value, unit))
    return found


def disagree(one: str, other: str) -> bool:
    """Both state a quantity of one dimension, and neither's values are among the other's."""
    ours, theirs = quantities(one), quantities(other)
    return any(
        not (ours[dimension] <= theirs[dimension] or theirs[dimension] <= ours[dimension])
        for dimension in ours.keys() & theirs.keys()
    )


def hours(text: str) -> float | None:
    """The longest duration stated, roughly, to put processes in order."""
    stated = quantities(text).get("time", ())
    return max((value * _HOURS_IN[unit.split()[0]] for value, unit in stated), default=None)


def _value(number: str) -> float | None:
    if not number[0].isdigit():
        return number_from_words(number)
    try:
        return float(number.replace(",", "").rstrip("."))
    except ValueError:
        return None
