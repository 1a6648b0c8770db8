"""Folios such as ACL-K73M9-QX2TD.

They are random, so records restored from a backup cannot issue one again. The last character
catches any one wrong character, and any two swapped.
"""

import re
import secrets
from dataclasses import dataclass

# No 0, O, 1, I or L, which are misread over a counter. Its length is prime.
_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
_FOLIO = re.compile(r"\b([A-Z]{3})([ -]?)([0-9A-Z]{5})([ -]?)([0-9A-Z]{5})\b")


@dataclass(frozen=True, slots=True)
class Folio:
    text: str
    valid: bool


def new_folio(prefix: str) -> str:
    # Each group opens with a letter, so that a folio is never masked as an account or a phone.
    letters = _ALPHABET.lstrip("23456789")
    body = "".join(secrets.choice(_ALPHABET if place % 5 else letters) for place in range(9))
    return f"{prefix}-{body[:5]}-{body[5:]}{_check(body)}"


def find_folio(text: str, prefixes: set[str]) -> Folio | None:
    for match in _FOLIO.finditer(text.upper()):
        body = match[3] + match[5]
        valid = set(body) <= set(_ALPHABET) and _check(body[:-1]) == body[-1]
        hyphenated = match[2] == match[4] == "-"
        # Without its hyphens, only the check tells a folio from a word of thirteen letters.
        if (valid and hyphenated) or (match[1] in prefixes and (valid or hyphenated)):
            return Folio(f"{match[1]}-{match[3]}-{match[5]}", valid)
    return None


def _check(body: str) -> str:
    total = sum(_ALPHABET.index(char) * weight for weight, char in enumerate(body, 2))
    return _ALPHABET[-total % len(_ALPHABET)]
