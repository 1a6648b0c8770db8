"""Mexican identifiers: checking one that was typed, and finding them in running text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal

Kind = Literal["card", "clabe", "curp", "rfc", "ine", "phone", "email"]
Problem = Literal["length", "format", "date", "state", "check_digit"]

_STATES = re.compile(
    "AS|BC|BS|CC|CH|CL|CM|CS|DF|DG|GR|GT|HG|JC|MC|MN|MS|NE|NL|NT|OC|PL|QR|QT|SL|SP|SR|TC|TL|TS"
    "|VZ|YN|ZS"
)
_CURP_ALPHABET = "0123456789ABCDEFGHIJKLMNÑOPQRSTUVWXYZ"
_EMAIL = r"[\w%+-][\w.%+-]{0,63}@(?:[^\W_][\w-]{0,62}\.){1,6}[^\W\d_]{2,24}"
_SHAPES: dict[Kind, str] = {
    "email": _EMAIL,
    "curp": r"[A-Z]{4}[ -]?[0-9]{6}[ -]?[HMX][A-Z]{5}[ -]?[A-Z0-9]{2}",
    "ine": r"[A-Z]{6}[ -]?[0-9]{8}[ -]?[HMX][ -]?[0-9]{3}",
    # With spaces it must not be three ordinary words: "por 120101 una".
    "rfc": r"(?:[A-ZÑ&]{3,4}-?[0-9]{6}-?|(?-i:[A-ZÑ&]{3,4}) [0-9]{6} "
    r"|[A-ZÑ&]{4} [0-9]{6} (?=[A-Z]{0,2}[0-9]))[A-Z0-9]{2}[0-9A]",
}
_LETTERED = {
    kind: re.compile(rf"(?<![^\W_]){shape}(?![^\W_])", re.IGNORECASE)
    for kind, shape in _SHAPES.items()
}
_DIGIT_RUN = re.compile(r"(?<![0-9$])[0-9]+(?:(?:\) ?| \(|[ .\xa0-]| - )[0-9]+)*")
_CARD_GROUPS = {(16,), (4, 4, 4, 4), (8, 8), (15,), (4, 6, 5)}
_CLABE_GROUPS = {(18,), (3, 3, 11, 1), (3, 3, 12), (4, 4, 4, 4, 2), (6, 6, 6), (3,) * 6}
_NATIONAL = {(10,), (2, 8), (3, 7), (2, 4, 4), (3, 3, 4), (3, 3, 2, 2), (2, 2, 2, 2, 2)}
_PHONE_GROUPS = {(12,), (13,)} | {
    (*prefix, *groups) for prefix in ((), (2,), (2, 1), (3,)) for groups in _NATIONAL
}
_MOST_GROUPS = 9


@dataclass(frozen=True, slots=True)
class Identifier:
    """Something with the shape of an identifier. A mistyped one has a `problem`."""

    kind: Kind
    start: int
    end: int
    value: str
    problem: Problem | None


def compact(kind: Kind, text: str) -> str:
    """As it is stored: no separators, one case, and a phone as its ten national digits."""
    if kind == "email":
        return text.strip().lower()
    value = re.sub(r"[\s().+-]", "", text).upper()
    return re.sub(r"^(?:521?|01|04[45])(?=[0-9]{10}$)", "", value) if kind == "phone" else value


def problem_with(kind: Kind, value: str) -> Problem | None:
    """What is wrong with a compact value, if anything."""
    return _CHECKS[kind](value)


def find_identifiers(text: str) -> list[Identifier]:
    """In order and never overlapping. Mistyped ones are included: they are as private."""
    found: list[Identifier] = []
    for kind, pattern in _LETTERED.items():
        for match in pattern.finditer(text):
            found.append(_identifier(kind, text, *match.span()))
        text = pattern.sub(lambda match: "_" * len(match[0]), text)
    for run in _DIGIT_RUN.finditer(text):
        found.extend(_in_digits(text, run))
    return sorted(found, key=lambda identifier: identifier.start)


def luhn_digit(digits: str) -> str:
    """The digit that completes a card number, or a folio."""
    doubled = (int(d) * (2 - place % 2) for place, d in enumerate(reversed(digits)))
    return str(-sum(n // 10 + n % 10 for n in doubled) % 10)


def _identifier(kind: Kind, text: str, start: int, end: int) -> Identifier:
    value = compact(kind, text[start:end])
    return Identifier(kind, start, end, value, problem_with(kind, value))


def _in_digits(text: str, run: re.Match[str]) -> Iterator[Identifier]:
    """A run may hold more than the identifier: "4152 3100 0000 0007 1500 pesos"."""
    groups = [(run.start() + m.start(), run.start() + m.end()) for m in re.finditer(r"\d+", run[0])]
    first = 0
    while first < len(groups):
        readings = []
        for last in range(first, min(first + _MOST_GROUPS, len(groups))):
            sizes = tuple(end - start for start, end in groups[first : last + 1])
            if kind := _kind_of(sizes, whole=len(sizes) == len(groups)):
                reading = _identifier(kind, text, groups[first][0], groups[last][1])
                usual = sizes in _CARD_GROUPS or sizes in _CLABE_GROUPS
                if reading.problem is None or (usual and reading.problem == "check_digit"):
                    readings.append((reading.problem is None, last, reading))
        if readings:
            _, first, best = max(readings, key=lambda reading: reading[:2])
            yield best
        first += 1


def _kind_of(sizes: tuple[int, ...], whole: bool) -> Kind | None:
    if sizes in _CLABE_GROUPS or (whole and sum(sizes) == 18):
        return "clabe"
    if sizes in _CARD_GROUPS or (whole and sum(sizes) == 16):
        return "card"
    return "phone" if sizes in _PHONE_GROUPS else None


def _digits(value: str, length: int) -> Problem | None:
    if not re.fullmatch("[0-9]+", value):
        return "format"
    return None if len(value) == length else "length"


def _card(value: str) -> Problem | None:
    if problem := _digits(value, 15 if value.startswith(("34", "37")) else 16):
        return problem
    if value[0] == "0":
        return "format"
    return None if luhn_digit(value[:-1]) == value[-1] else "check_digit"


def _clabe(value: str) -> Problem | None:
    if problem := _digits(value, 18):
        return problem
    if value.startswith("000"):
        return "format"
    total = sum(int(digit) * (3, 7, 1)[place % 3] for place, digit in enumerate(value))
    return "check_digit" if total % 10 else None


def _phone(value: str) -> Problem | None:
    return _digits(value, 10) or ("format" if value[0] in "01" else None)


def _email(value: str) -> Problem | None:
    return None if re.fullmatch(_EMAIL, value) and not re.search(r"\.[.@]", value) else "format"


def _is_date(yymmdd: str, century: int = 2000) -> bool:
    try:
        date(century + int(yymmdd[:2]), int(yymmdd[2:4]), int(yymmdd[4:]))
    except ValueError:
        return False
    return True


def _curp(value: str) -> Problem | None:
    if len(value) != 18:
        return "length"
    if not re.fullmatch("[A-Z]{4}[0-9]{6}[HMX][A-Z]{5}[A-Z0-9][0-9]", value):
        return "format"
    if not _is_date(value[4:10], 1900 if value[16].isdigit() else 2000):
        return "date"
    if not _STATES.fullmatch(value[11:13]):
        return "state"
    total = sum(_CURP_ALPHABET.index(char) * (18 - place) for place, char in enumerate(value))
    return "check_digit" if total % 10 else None


def _rfc(value: str) -> Problem | None:
    """The last character is not verified: the SAT has issued keys that fail its own rule."""
    if len(value) not in (12, 13):
        return "length"
    if not re.fullmatch("[A-ZÑ&]{3,4}[0-9]{6}[A-Z0-9]{2}[0-9A]", value):
        return "format"
    return None if _is_date(value[-9:-3]) else "date"


def _ine(value: str) -> Problem | None:
    if len(value) != 18:
        return "length"
    if not re.fullmatch("[A-Z]{6}[0-9]{8}[HMX][0-9]{3}", value):
        return "format"
    return None if _is_date(value[6:12]) else "date"


_CHECKS: dict[Kind, Callable[[str], Problem | None]] = {
    "card": _card,
    "clabe": _clabe,
    "curp": _curp,
    "rfc": _rfc,
    "ine": _ine,
    "phone": _phone,
    "email": _email,
}
