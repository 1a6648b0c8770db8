"""How Mexican laws and policies number their parts and their items."""

import re
from dataclasses import dataclass
from functools import lru_cache

_LATIN = (
    r"(?i:bis|ter|qu[aá]ter|quin(?:quies|tus)|sex(?:ies|tus)|s[eé]pti(?:es|mus)|oct(?:ies|avus)"
    r"|no[nv]ies|decies)"
)
_SUFFIX = rf"(?:\.?[ -]{_LATIN}\b(?:[ -]\d{{1,2}}(?=[.\-–:]|$))?)?"
_UNIT = r"(?:primer|segund|tercer|cuart|quint|sext|s[eé]ptim|octav|noven)[oa]"
_TEN = r"(?:(?:un|duo)?d[eé]cim|(?:vi|tri|cuadra|quincua|sexa|septua|octo|nona)g[eé]sim)[oa]"
# "Décimo" and "octavo" share a letter in "decimoctavo".
_ORDINAL = rf"(?i:{_TEN}(?: ?{_UNIT}|ctav[oa])?|{_UNIT}|[uú]nic[oa])\b"
_ROMAN = r"(?=[IVXLC])C?(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_DASH = r"(?: ?\. ?[-–—]|[.:]| ?[-–—](?= ))"
_CAPITAL = r"(?![a-záéíóúñ])"

DIVISIONS = ("libro", "parte", "titulo", "capitulo", "seccion", "apartado")
_DIVISION = r"(?i:libro|parte|t[ií]tulo|cap[ií]tulo|secci[oó]n|apartado|anexo|ap[eé]ndice)"
DIVISION = re.compile(
    rf"(?=[A-ZÚ])(?:(?P<kind>{_DIVISION}) [\"“]?(?:{_ORDINAL}|{_ROMAN}|\d+|[A-Z])\b[\"”]?{_SUFFIX}"
    rf"|{_ORDINAL} (?P<late_kind>{_DIVISION}))(?:{_DASH}? {_CAPITAL}(?P<name>.+)|{_DASH}?)"
)
ARTICLE = re.compile(
    rf"[\"“]?(?=[A-ZÚ\d])(?P<label>(?i:art[ií]culo|art\.|cl[aá]usula|regla) "
    rf"(?:\d+(?:\.\d+)*(?:\.?[oº°ª])?{_SUFFIX}(?:[- ][A-Z](?=\.))?|{_ORDINAL}{_SUFFIX})"
    rf"|(?P<bare>(?:{_ORDINAL}|\d+[ªa]){_SUFFIX}))(?:(?P<dash>{_DASH})(?: |(?![\d ])){_CAPITAL}|$)"
)
TRANSITORY = re.compile(
    r"(?-i:(?=[A-Z]))"
    r"(?:art[ií]culos? |disposici[oó]n(?:es)? )?t ?r ?a ?n ?s ?i ?t ?o ?r ?i ?[oa](?: ?s)?"
    r"(?P<of> del? .{1,60}| \(.*\))?[.:]?",
    re.IGNORECASE,
)
_BULLET = re.compile(r"(?:([•●○◦▪■□‣·➢➤►✓✔❖☐\ue000-\uf8ff]) ?|([-–—*+]|o(?= [A-ZÁÉÍÓÚ])) )(?=\S)")
_STEP = re.compile(rf"(?i:paso|etapa|fase) (\d+)(?:{_DASH} ?|\) | {_CAPITAL}|$)")
_DECIMAL = re.compile(r"(\d{1,2}(?:\.[1-9]?\d)+)(?:\.-?|\))? (?=[¿\"“(]?[A-ZÁÉÍÓÚÑ])")
_NUMBERED = re.compile(
    rf"\(?(?P<label>(?P<number>\d{{1,3}}|{_ROMAN}|[ivx]{{1,5}}|[a-zñA-Z]){_SUFFIX})"
    r"(?P<close>\)\.?-?|\.?[-–]|\.)"
    # With no space after it, it must not be the start of "45-H".
    r"(?: |(?:(?<=\))|(?<=[.)]-))(?=[A-ZÁÉÍÓÚ])|(?<=-)(?=[A-ZÁÉÍÓÚ]\w)"
    r"|(?<=\d\.)(?=[A-ZÁÉÍÓÚ][a-zá-ú]))"
)
_BARE_ROMAN = re.compile(rf"(([IVX]{{1,6}}){_SUFFIX}) (?!{_LATIN}\b)(?=[A-ZÁÉÍÓÚ][a-zá-ú])")
# A decree prints dots in place of the articles that it leaves as they were.
ELIDED = re.compile(
    rf"(?i:art[ií]culos? )?(?:{_ORDINAL}|\d+[oº°]?){_SUFFIX}"
    rf"(?P<range> (?i:al?|y) (?i:art[ií]culo )?(?:{_ORDINAL}|\d+[oº°]?){_SUFFIX})?"
    rf"{_DASH} ?(?:\.\.\.|…)[.…]*"
)
_ROMAN_VALUES = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}


@dataclass(frozen=True, slots=True)
class Marker:
    """The bullet or number that opens an item."""

    label: str
    """Without its punctuation: "II Bis", "a", "4.1". Empty for a bullet."""
    length: int
    readings: tuple[tuple[str, int], ...]
    """Each (style, value) that it may be: "i)" is the ninth letter or the first numeral."""

    @property
    def style(self) -> str:
        return self.readings[0][0]

    def follows(self, other: "Marker | None") -> bool:
        return other is not None and any(
            (style, value - 1) in other.readings for style, value in self.readings
        )


@lru_cache(maxsize=256)
def find_marker(text: str) -> Marker | None:
    if match := _BULLET.match(text):
        return Marker("", match.end(), ((f"bullet{match[1] or match[2]}", 0),))
    if match := _STEP.match(text):
        return Marker(match[1], match.end(), (("step", int(match[1])),))
    if match := _DECIMAL.match(text):
        parent, _, last = match[1].rpartition(".")
        return Marker(match[1], match.end(), ((f"decimal{parent}", int(last)),))
    if match := _NUMBERED.match(text):
        return Marker(match["label"], match.end(), _readings(match["number"], match["close"]))
    if match := _BARE_ROMAN.match(text):
        return Marker(match[1], match.end(), _readings(match[2], ""))
    return None


def _readings(number: str, close: str) -> tuple[tuple[str, int], ...]:
    if number.isdigit():
        return (("number)" if ")" in close else "number", int(number)),)
    case = "upper" if number.isupper() else "lower"
    readings = []
    if len(number) == 1:
        place = ord(number.lower().replace("ñ", "n")) - ord("a") + 1
        readings.append((f"{case}-letter", place))
    if set(number.lower()) <= _ROMAN_VALUES.keys():
        digits = [_ROMAN_VALUES[letter] for letter in number.lower()]
        value = sum(-a if a < b else a for a, b in zip(digits, [*digits[1:], 0], strict=True))
        readings.append((f"{case}-roman", value))
    return tuple(sorted(readings, key=lambda reading: reading[1]))


def is_division(text: str) -> bool:
    """A line such as "Capítulo II. Comisiones" or "TRANSITORIOS"."""
    return len(text) < 250 and bool(DIVISION.fullmatch(text) or TRANSITORY.fullmatch(text))


def is_closed(text: str) -> bool:
    """It ends as a sentence, a lead-in or an item of a list does."""
    return bool(re.search(r"""(?:[.:;?!…]["”»)]*|[,;] [yoeu],?)$""", text[-8:]))


def is_title_like(text: str, most_words: int = 12) -> bool:
    """Short, capitalised, not punctuated as a sentence is, and with no blank to fill in."""
    opening = text.lstrip('¿¡"“«(')[:1]
    return (
        opening.isupper()
        and text.count(" ") < most_words
        and not text.endswith(",")
        and "___" not in text
        and (not is_closed(text) or text.endswith("?"))
    )


def heading_name(heading: str) -> str:
    """What a heading says besides its number. Nothing, for "Artículo 23 Bis"."""
    if division := DIVISION.fullmatch(heading):
        return division["name"] or ""
    label = ARTICLE.match(heading) or _DECIMAL.match(heading) or _NUMBERED.match(heading)
    return heading[label.end() :] if label else heading
