"""Numbers and sums of money as people type them: "mil quinientos", "$1,500", "2 mil 300"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from appliance.spanish.text import fold

_TO_TWENTY_NINE = """cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece
catorce quince dieciseis diecisiete dieciocho diecinueve veinte veintiuno veintidos veintitres
veinticuatro veinticinco veintiseis veintisiete veintiocho veintinueve"""
_TENS = "treinta cuarenta cincuenta sesenta setenta ochenta noventa"
_HUNDREDS = "doscient trescient cuatrocient quinient seiscient setecient ochocient novecient"
_NUMERALS = (
    {word: n for n, word in enumerate(_TO_TWENTY_NINE.split())}
    | {word: 10 * n for n, word in enumerate(_TENS.split(), 3)}
    | {word + end: 100 * n for n, word in enumerate(_HUNDREDS.split(), 2) for end in ("os", "as")}
    | {"un": 1, "una": 1, "veintiun": 21, "veintiuna": 21, "cien": 100, "ciento": 100}
    | {"docientos": 200, "trecientos": 300}
)
_SCALES = {"millones": 10**6, "millon": 10**6, "mil": 1000, "k": 1000}
_WORD = "|".join(sorted([*_NUMERALS, *_SCALES.keys() - {"k"}], key=len, reverse=True))
_PIECE = rf"(?:[0-9](?:[0-9.,']*[0-9])?k?|{_WORD}|medio(?= millon))(?![\w/:%@]|-\w)"
_AMOUNT = re.compile(
    rf"(?<![\w.,/:-])(?P<minus>-|menos )?(?P<sign>(?:us|usd|mxn)? ?\$ ?|(?:mxn|usd) ?|€ ?)?"
    rf"(?P<number>{_PIECE}(?: (?:y )?{_PIECE}){{0,14}}(?: y medio)?)"
    r"(?: (?:de )?(?P<unit>pesos?|mxn|m\.n\.?|varos|dolar(?:es)?|usd|dlls?|euros?|udis)(?!\w))?"
    rf"(?: con (?P<cents>{_PIECE}(?: y {_PIECE})?)(?: centavos?| pesos)?"
    r"| (?P<fraction>[0-9]{2})/100| (?P<bare_cents>[0-9]{1,2}) centavos?| (?P<only>centavos?))?"
)


@dataclass(frozen=True, slots=True)
class Amount:
    value: Decimal | None
    """None when it can be read in two ways, as "1.500", or in none."""
    start: int
    end: int
    marked: bool
    """It came with a sign or a unit, so it is money and no other number."""
    foreign: bool


def number_from_words(text: str) -> float | None:
    """The value of a folded numeral such as "ciento ochenta", or None if it is not one."""
    value = _number(text.split())
    return None if value is None else float(value)


def find_amounts(text: str) -> list[Amount]:
    """Every number that may be a sum of money. Positions are those of the folded text."""
    amounts = []
    for match in _AMOUNT.finditer(fold(text)):
        currency = f"{match['sign'] or ''} {match['unit'] or ''}".strip()
        if not currency and match["number"] in ("un", "una"):
            continue
        value = _number(re.sub(r"(?<=[0-9])k", " k", match["number"]).split())
        if cents := match["cents"] or match["fraction"] or match["bare_cents"]:
            extra = _number(cents.split())
            value = None if value is None or extra is None or extra > 99 else value + extra / 100
        if value is not None:
            value = value / (100 if match["only"] else 1) * (-1 if match["minus"] else 1)
        foreign = bool(re.search("us|dol|dll|eur|udi|€", currency))
        amounts.append(Amount(value, *match.span(), bool(currency), foreign))
    return amounts


def pesos(value: Decimal) -> str:
    return f"${value:,.2f}"


def _number(said: Sequence[str]) -> Decimal | None:
    for scale, factor in _SCALES.items():
        if scale not in said:
            continue
        before, after = said[: said.index(scale)], said[said.index(scale) + 1 :]
        times = Decimal("0.5") if before == ["medio"] else _number(before or ["un"])
        rest = Decimal(factor // 2) if after == ["y", "medio"] else _number(after or ["cero"])
        if not times or rest is None or rest >= factor or times >= factor:
            return None
        return times * factor + rest
    if len(said) == 1 and said[0][:1].isdigit():
        return _figure(said[0])
    return _below_thousand(said)


def _below_thousand(said: Sequence[str]) -> Decimal | None:
    """Each word must fit in the room that the one before leaves: "dos tres" is no number."""
    total, room = 0, 1000
    for word in said:
        if word == "y" and total and room > 1:
            continue
        value = _NUMERALS.get(word)
        if value is None or value >= room:
            return None
        total += value
        room = 100 if value >= 100 else 10 if value >= 20 and value % 10 == 0 else 0
    return Decimal(total) if said else None


def _figure(text: str) -> Decimal | None:
    if re.fullmatch(r"(?:[0-9]{1,15}|[1-9][0-9]{0,2}(?:[,'][0-9]{3}){1,4})(?:\.[0-9]{1,2})?", text):
        return Decimal(re.sub("[,']", "", text))
    if re.fullmatch(r"(?:[0-9]{1,15}|[1-9][0-9]{0,2}(?:\.[0-9]{3}){1,4}),[0-9]{2}", text):
        return Decimal(text.replace(".", "").replace(",", "."))
    return None
