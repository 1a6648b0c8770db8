"""Hiding customers' identifiers and secrets in what is stored."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from appliance.spanish.identifiers import find_identifiers
from appliance.spanish.text import fold

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_CUES = {
    kind: re.compile(rf"(?<![a-z\[])(?:{'|'.join(phrases)})(?![a-z])")
    for kind, phrases in _WORDS["cues"].items()
}
_UNIT = re.compile(rf" ?(?:%|(?:{'|'.join(_WORDS['units'])})\b)")
_MONTH_BEFORE = re.compile(rf"\b(?:{'|'.join(_WORDS['months'])})(?: del?)? ?$")
_NAMED_AFTER = re.compile(r" ?(?:es|era|como|de) (?:(?:el|la|su|mi) )?")
_FILLER = re.compile(r"(?:\W|\b(?:es|el|de|no|num|numero|[a-z]{1,5}(?=-))\b)*")
# Amounts with cents or thousands, dates and times are read whole, so that no part of one is masked.
_NUMBER = re.compile(
    r"(?P<public>(?:\$ ?|\*{4})[0-9]+(?:[.,][0-9]+)*"
    r"|(?:[0-9]{1,3}(?:,[0-9]{3})+(?:\.[0-9]{1,2})?|[0-9]{1,9}\.[0-9]{2}|[0-9]{1,2}:[0-9]{2}"
    r"|[0-3]?[0-9][/-][01]?[0-9][/-](?:19|20)?[0-9]{2}|(?:19|20)[0-9]{2}-[01][0-9]-[0-3][0-9]"
    r"|[01][0-9]/(?:20)?[0-9]{2})(?![0-9]|[.-][0-9]))"
    r"|[0-9]{3,}(?:[ ./_-]{1,3}[0-9]{3,}(?![0-9]|[,:][0-9])){2,7}(?:[ -][0-9]{1,2}\b(?![/:-]))?"
    r"|[0-9]{1,2}(?:[ -][0-9]{1,2}(?![0-9/:]))+|[0-9]+(?:-[0-9]+)*"
)
_REACH = 48
"""How many characters may lie between a number and the word that says what it is."""
_SECRET_DIGITS, _CUED_ACCOUNT_DIGITS, _ACCOUNT_DIGITS = range(3, 9), 7, 10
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
    if not re.search(r"[\d@]", text):
        return []
    text = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)
    found, rest = [], list(text)
    for it in find_identifiers(text):
        # Only a check digit or a letter proves what it is; ten digits may be a folio or an amount.
        unproven = it.kind == "phone" or (it.kind in _ENDING_SHOWN and it.problem)
        named = _named(text, it.start, it.end) if unproven else None
        if named != "public":
            kind = "account" if (it.kind, named) == ("phone", "account") else it.kind
            found.append(_Private(it.start, it.end, kind))
        rest[it.start : it.end] = "_" + " " * (it.end - it.start - 1)
    return [*found, *_numbers("".join(rest))]


def _numbers(text: str) -> Iterator[_Private]:
    for match in _NUMBER.finditer(text):
        digits = sum(map(str.isdigit, match[0]))
        if match["public"] or digits < _SECRET_DIGITS.start:
            continue
        named = _named(text, *match.span(), short=digits in _SECRET_DIGITS)
        if named in ("nip", "cvv", "password"):
            yield _Private(*match.span(), named)
        elif named != "public" and digits >= (_CUED_ACCOUNT_DIGITS if named else _ACCOUNT_DIGITS):
            yield _Private(*match.span(), "account")


def _named(text: str, start: int, end: int, *, short: bool = False) -> str | None:
    """What the words around a number say that it is."""
    before = fold(text[max(0, start - _REACH) : start].replace("_", " "))
    after = fold(text[end : end + _REACH])
    year = end - start == 4 and _MONTH_BEFORE.search(before)
    if year or (end - start <= _ACCOUNT_DIGITS and _UNIT.match(after)):
        return "public"
    ends = {kind: match.end() for kind, cue in _CUES.items() for match in cue.finditer(before)}
    if "public" in ends and _FILLER.fullmatch(before, ends["public"]):
        return "public"
    if short:
        secrets = ("nip", "cvv", "password")
        if near := [kind for kind in secrets if kind in ends]:
            return max(near, key=ends.__getitem__)
        if link := _NAMED_AFTER.match(after):
            for kind in secrets:
                if _CUES[kind].match(after, link.end()):
                    return kind
    return "account" if ends.get("account", 0) > ends.get("phone", 0) else None


def _hide(text: str, found: list[_Private]) -> str:
    pieces, done = [], 0
    for private in sorted(found, key=lambda p: (p.start, -p.end)):
        if private.start >= done:
            label = _WORDS["labels"][private.kind]
            digits = re.sub(r"\D", "", text[private.start : private.end])
            if private.kind in _ENDING_SHOWN and len(digits) >= _ACCOUNT_DIGITS:
                label += f" ****{digits[-4:]}"
            pieces += [text[done : private.start], f"[{label}]"]
        done = max(done, private.end)
    return "".join(pieces) + text[done:]
