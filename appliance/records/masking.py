"""Hiding customers' identifiers and secrets in what is stored."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from appliance.spanish.dates import MONTHS
from appliance.spanish.identifiers import find_identifiers
from appliance.spanish.text import fold

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_WORDS["cues"]["password"] += _WORDS["passwords"]
_CUES = {
    kind: re.compile(rf"(?<![a-z\[])(?:{'|'.join(phrases)})(?![a-z])")
    for kind, phrases in _WORDS["cues"].items()
}
_DIGIT = "|".join(_WORDS["digits"])
_DICTATED = re.compile(rf"\b(?:{_DIGIT})(?:[ -](?:{_DIGIT})\b){{2,8}}", re.IGNORECASE)
_SUSPECT = re.compile(rf"[\d@]|{_DICTATED.pattern}", re.IGNORECASE)
_PASSWORD = re.compile(
    rf"\b(?:{'|'.join(_WORDS['passwords'])})(?: nueva| actual| temporal)?(?: es| era| fue)?"
    r"[ :=«\"]{1,4}(?P<secret>(?=[^\s,»\"]{0,63}[0-9])[^\s,»\"]{6,64})",
    re.IGNORECASE,
)
_UNITS = "|".join(_WORDS["units"])
_UNIT = re.compile(rf" ?(?:%|(?:{_UNITS})\b)")
_MONTH_BEFORE = re.compile(rf"\b(?:{'|'.join(MONTHS)})(?: del?)? ?$")
_NAMED_AFTER = re.compile(r" ?(?:es|era|como|de) (?:(?:el|la|su|mi) )?")
_BESIDE = re.compile(r"[ (=-]{0,3}(?:(?:el|su|mi) )?")
_KEYED = re.compile(rf"\b(?:{'|'.join(_WORDS['keying'])})(?: el)?:?$")
_STATED = re.compile(r"(?:\b(?:es|era|fue)(?: el)?|:)$")
_CLAUSE_END = re.compile(r"[.,;?!]| y | pero ")
_FILLER = re.compile(r"(?:[\s:.#°-]|\b(?:es|el|de|no|num|numero|[a-z]{1,5}(?=-))\b)*")
_EXPIRY = r"(?<![0-9/])[01][0-9]/(?:20)?[0-9]{2}(?![0-9/])"
_NUMBER = re.compile(
    rf"""
    (?P<public>  # Read whole, so that no part of one is taken for a secret.
        (?:\$[ ]?|\*{{4}}) [0-9]+ (?:[.,][0-9]+)*
      | (?: [0-9]{{1,3}} (?:,[0-9]{{3}})+ (?:\.[0-9]{{1,2}})?
          | [0-9]{{1,9}}\.[0-9]{{2}}
          | [0-9]{{1,2}}:[0-9]{{2}}
          | [0-3]?[0-9] [/-] [01]?[0-9] [/-] (?:19|20)?[0-9]{{2}}
          | (?:19|20)[0-9]{{2}} - [01][0-9] - [0-3][0-9]
        ) (?![0-9]|[.-][0-9])
      | {_EXPIRY}
      | \b[A-Z]{{3}} (?:-[A-Z][A-Z0-9]{{4}}){{2}}\b  # A case's folio.
    )
    | [0-9]{{3,}} (?:[ ./_-]{{1,3}} [0-9]{{3,}} (?![0-9]|[,:][0-9]|[ ]?(?i:{_UNITS})\b)){{1,7}}
      (?:-[0-9]{{1,2}}\b)?  # In long groups.
    | [0-9]{{1,2}} (?:[ -][0-9]{{1,2}}(?![0-9/:]))+  # Dictated by ones or twos.
    | [0-9]+ (?:-[0-9]+)*
    """,
    re.VERBOSE,
)
_REACH = 48
"""How many characters may lie between a number and the word that says what it is."""
_LOOSE_REACH = 160
"""The same, when the sentence itself ties the two."""
_SECRETS = ("nip", "cvv", "password")
_SECRET_DIGITS = range(3, 10)
# The fewest digits of an account: named as one, standing alone, and alone in groups.
_CUED_ACCOUNT_DIGITS, _ACCOUNT_DIGITS, _GROUPED_ACCOUNT_DIGITS = 7, 10, 11
_ENDING_SHOWN = ("card", "clabe", "account")


@dataclass(frozen=True, slots=True)
class _Private:
    start: int
    end: int
    kind: str


def mask(text: str) -> str:
    """Writes "la 4152 3100 0000 0007, nip 4821" as "la [tarjeta ****0007], nip [NIP]"."""
    return _hide(text, _find(text))


def mask_values(value: Any, typed: str = "", quotations: Iterable[str] = ()) -> Any:
    """Masks every text in a JSON value, but for the `quotations` in it.

    What is private in `typed` is also hidden where it comes back without the words around it.
    """
    quoted = sorted(filter(None, quotations), key=len, reverse=True)
    echoes = {_echo(typed[p.start : p.end]): p.kind for p in _find(typed)}

    def masked(text: str) -> str:
        if not _SUSPECT.search(text):
            return text
        blanked = text
        for quotation in quoted:
            blanked = blanked.replace(quotation, "\n" * len(quotation))
        found = _find(blanked) + [
            _Private(*match.span(), kind)
            for echo, kind in echoes.items()
            for match in re.finditer(echo, blanked, re.IGNORECASE)
        ]
        return _hide(text, [p for p in found if not _is_published(text[p.start : p.end], quoted)])

    def walk(node: Any) -> Any:
        if isinstance(node, dict):
            return {key: walk(item) for key, item in node.items()}
        if isinstance(node, list | tuple):
            return [walk(item) for item in node]
        return masked(node) if isinstance(node, str) else node

    return walk(value)


def _echo(value: str) -> str:
    """A pattern for the value with any separators, or none."""
    return r"(?<![0-9*])" + r"\W{0,3}".join(re.findall(r"[^\W_]", value)) + "(?![0-9])"


def _is_published(value: str, quotations: list[str]) -> bool:
    """The bank's own phone or address, in a reply that rewords the sentence that gives it."""
    return len(value) >= _ACCOUNT_DIGITS and any(value in quotation for quotation in quotations)


def _find(text: str) -> list[_Private]:
    if not _SUSPECT.search(text):
        return []
    text = _plain_digits(text)
    found, rest = [], list(text)
    # The month of an expiry date would otherwise lengthen the card before it.
    for it in find_identifiers(re.sub(_EXPIRY, lambda date: "/" * len(date[0]), text)):
        # Only a check digit or a letter proves what it is; bare digits may be a folio or an amount.
        unproven = it.kind == "phone" or (it.problem and text[it.start : it.end].isdigit())
        named = _named(text, it.start, it.end) if unproven else None
        if named == "public":
            continue
        private = _Private(it.start, it.end, it.kind)
        if (it.kind, named) == ("phone", "account"):
            check_digits = re.match(r"-[0-9]+", text[it.end : it.end + _REACH])
            private = _Private(
                it.start, it.end + (check_digits.end() if check_digits else 0), "account"
            )
        found.append(private)
        rest[private.start : private.end] = "#".ljust(private.end - private.start)
    return [*_passwords(text), *found, *_numbers("".join(rest)), *_dictated(text)]


def _passwords(text: str) -> Iterator[_Private]:
    """One with no digit cannot be told from "la contraseña es obligatoria", and stays."""
    for match in _PASSWORD.finditer(text):
        start, end = match.span("secret")
        number = _NUMBER.match(text, start)
        if not (number and number["public"]) and _named(text, start, end) != "public":
            yield _Private(start, end, "password")


def _dictated(text: str) -> Iterator[_Private]:
    for match in _DICTATED.finditer(text):
        if (named := _named(text, *match.span(), short=True)) in _SECRETS:
            yield _Private(*match.span(), named)


def _numbers(text: str) -> Iterator[_Private]:
    for match in _NUMBER.finditer(text):
        (start, end), digits = match.span(), sum(map(str.isdigit, match[0]))
        if match["public"] or digits < _SECRET_DIGITS.start:
            continue
        named = _named(text, start, end, short=digits in _SECRET_DIGITS)
        fewest = _ACCOUNT_DIGITS if match[0].isdigit() else _GROUPED_ACCOUNT_DIGITS
        if named == "password":  # The letters around its digits are part of it.
            start -= len(re.split(r"[\s:«]", text[max(0, start - _REACH) : start])[-1])
            end += len(re.split(r"[\s,»]", text[end : end + _REACH])[0])
        if named in _SECRETS:
            yield _Private(start, end, named)
        elif named != "public" and digits >= (_CUED_ACCOUNT_DIGITS if named else fewest):
            yield _Private(start, end, "account")


def _named(text: str, start: int, end: int, *, short: bool = False) -> str | None:
    """What the words around a number say that it is."""
    before, after = fold(text[max(0, start - _REACH) : start]), fold(text[end : end + _REACH])
    year = end - start == 4 and _MONTH_BEFORE.search(before)
    if year or (end - start <= _ACCOUNT_DIGITS and _UNIT.match(after)):
        return "public"
    ends = {kind: match.end() for kind, cue in _CUES.items() for match in cue.finditer(before)}
    for kind in ("public", "public_if_short") if short else ("public",):
        if kind in ends and _FILLER.fullmatch(before, ends[kind]):
            return "public"
    if short:
        if near := [kind for kind in _SECRETS if kind in ends]:
            return max(near, key=ends.__getitem__)
        if end - start <= 4 and re.search(rf"#.*{_EXPIRY}\W*$", before):
            return "cvv"
        if link := _NAMED_AFTER.match(after):
            for kind in _SECRETS:
                if _CUES[kind].match(after, link.end()):
                    return kind
        if secret := _loosely_named(text, start, end):
            return secret
    return "account" if ends.get("account", 0) > ends.get("phone", 0) else None


def _loosely_named(text: str, start: int, end: int) -> str | None:
    """A secret whose word is far off or comes after it. A round number is taken for an amount."""
    if sum(map(str.isdigit, text[start:end])) > 6 or text.endswith("00", start, end):
        return None
    before = fold(text[max(0, start - _LOOSE_REACH) : start])
    after = fold(text[end : end + _LOOSE_REACH])
    if _KEYED.search(before):
        tied = f"{before} {after}"
    elif _STATED.search(before):
        tied = _CLAUSE_END.split(before)[-1]
    else:
        tied = ""
    gap = _BESIDE.match(after)
    for kind in _SECRETS:
        # "Clave" names too many other things to count by standing beside a number.
        beside = gap and kind != "password" and _CUES[kind].match(after, gap.end())
        # In "terminación 1234 nip 4821" the word belongs to the number after it.
        if _CUES[kind].search(tied) or (beside and not re.search(r"[\d\[]", after[beside.end() :])):
            return kind
    return None


def _plain_digits(text: str) -> str:
    return re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)


def _hide(text: str, found: list[_Private]) -> str:
    pieces, done = [], 0
    for private in sorted(found, key=lambda p: (p.start, -p.end)):
        if private.start >= done:
            label = _WORDS["labels"][private.kind]
            digits = _plain_digits(re.sub(r"\D", "", text[private.start : private.end]))
            if private.kind in _ENDING_SHOWN and len(digits) >= _ACCOUNT_DIGITS:
                label += f" ****{digits[-4:]}"
            pieces += [text[done : private.start], f"[{label}]"]
        done = max(done, private.end)
    return "".join(pieces) + text[done:]
