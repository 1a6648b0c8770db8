"""A document's version and dates, from its labelled header fields."""

import calendar
import re
from collections.abc import Sequence
from datetime import date

from appliance.indexing.reading.fields import as_field, fact_named, is_header_field
from appliance.knowledge.documents import Edition, Sentence
from appliance.spanish.dates import MONTHS, WrittenDate, find_dates, write_date
from appliance.spanish.text import fold

_CONTROL_SECTION = re.compile(
    r"\b(?:control|datos|ficha|identificacion|informacion)(?: \w+)? (?:del documento|documental)"
    r"|ficha de control|caratula"
)
# Labels that are printed with no colon.
_GAZETTE = re.compile(
    r"(?:ultima reforma(?: publicada)? dof|nuev[oa] \w+ publicad[oa] en el diario)"
)
_BARE = re.compile(
    r"(versi[oó]n) (v?\d+(?:\.\d+)*)\.?"
    r"|(vigente(?: desde| a partir del?| hasta)?) (.*\d{4})\.?",
    re.IGNORECASE,
)
_PERIOD = re.compile(r"(?:^| )(?:hasta|al) | [-–a] (?=\d)")
_MONTH_ONLY = re.compile(rf"(?:^|[a-z] )(?<!\d de )({'|'.join(MONTHS)}),? (?:del? )?(\d{{4}})\b")
_NOTHING = re.compile(r"n/?a|no aplica|ningun[oa]?\b.*|nada|nuev[oa]\b.*|documento nuevo|[-–—]*")
_HEADER_LENGTH = 40
_REMEDY = "Correct it, or give it in a sidecar file."


def header_texts(sentences: Sequence[Sentence]) -> list[str]:
    """The sentences above the body, and those of a section on the document itself."""
    sure: list[str] = []
    doubtful: list[str] = []
    in_header = True
    for place, sentence in enumerate(sentences):
        text = sentence.text
        prose = _is_prose(text)
        if place > _HEADER_LENGTH or (sentence.headings and (prose or sentence.kind != "text")):
            in_header = False
        if any(_CONTROL_SECTION.search(fold(heading)) for heading in sentence.headings[-1:]):
            sure += [text] * (" · " not in text)
        elif in_header and sentence.kind == "text":
            late = doubtful or prose or sentence.headings
            (doubtful if late and not _GAZETTE.search(fold(text)) else sure).append(text)
    # Below a subtitle or a legend, a lone "Vigencia" may be an offer's and not the document's.
    return sure + doubtful if any(map(identifies, sure + doubtful)) else sure


def identifies(text: str) -> bool:
    """Whether it is the field of a document's version or code."""
    field = labelled_fact(text)
    return field is not None and field[0] in ("version", "code")


def _is_prose(text: str) -> bool:
    return text.endswith(".") and text.count(" ") > 5 and not is_header_field(text)


def labelled_fact(text: str) -> tuple[str, str, str] | None:
    """The fact that a field gives, its label and its value."""
    if field := as_field(text):
        fact = fact_named(field[0])
        return (fact, *field) if fact and fact not in ("other", "title") else None
    if bare := _BARE.fullmatch(text):
        label, value = filter(None, bare.groups())
        return fact_named(label) or "effective", label, value
    if found := _GAZETTE.search(fold(text[:150])):
        return "issued", "DOF", fold(text)[found.end() :]
    return None


def read_edition(texts: Sequence[str]) -> tuple[Edition, list[str]]:
    """The edition that these header texts state, and what was unclear in them."""
    warnings: list[str] = []
    words: dict[str, list[str]] = {"version": [], "code": [], "replaces": []}
    dates: dict[str, list[date]] = {"issued": [], "effective": [], "expires": []}
    fields = [field for text in texts if (field := labelled_fact(text))]
    day_first = any(
        found.value.day > 12 and re.search(rf"\b{found.value.day}[-/.]\d", value)
        for _, _, value in fields
        for found in find_dates(value)
    )
    for fact, label, value in fields:
        value = value.rstrip(". ")
        if fact == "version" and fold(label).startswith("rev") and find_dates(value):
            fact = "issued"
        if _NOTHING.fullmatch(fold(value)):
            continue
        if fact in words:
            words[fact] += _words(fact, value)
            continue
        place = f'The field "{label}: {value}" (`{fact}`)'
        found = _dates(fact, value)
        if not found and re.search(r"\d{4}|\d[-/]\d", value):
            warnings.append(f"{place} is not one clear date, and was not used. {_REMEDY}")
        for name, written in found.items():
            dates[name].append(written.value)
            if written.ambiguous and label != "DOF" and not day_first:
                warnings.append(
                    f"{place} is ambiguous, and was read day first: {write_date(written.value)}. "
                    "Write the month in letters, or give the date in a sidecar file."
                )
    stated: dict[str, list[str] | list[date]] = {**words, **dates}
    for fact, values in stated.items():
        if len(set(values)) > 1 and fact not in ("issued", "replaces"):
            listed = " and ".join(dict.fromkeys(map(str, values)))
            warnings.append(
                f"The header gives both {listed} (`{fact}`); neither was used. {_REMEDY}"
            )
            values.clear()
    effective, expires = min(dates["effective"], default=None), min(dates["expires"], default=None)
    if effective and expires and expires < effective:
        warnings.append(
            f"The header ends its validity before it starts; neither was used. {_REMEDY}"
        )
        effective = expires = None
    edition = Edition(
        version=min(words["version"], default=None),
        issued=max(dates["issued"], default=None),
        effective=effective,
        expires=expires,
        code=min(words["code"], default=None),
        replaces=tuple(dict.fromkeys(words["replaces"])),
    )
    return edition, list(dict.fromkeys(warnings))


def _words(fact: str, value: str) -> list[str]:
    if fact == "replaces":
        codes = re.findall(r"\b[A-Z]{2,}(?:-[A-Z]+){0,8}-?\d[\w/-]*", value)
        return codes or [name.strip(' "“”') for name in value.split(";")]
    if fact == "version":
        number = re.match(r"(?:[vV]\.? ?)?(\d[\w.-]*)", value)
        return [number[1].rstrip(".")] if number else [value] * (len(value) < 20)
    return [value] * (value.count(" ") < 3)


def _dates(fact: str, value: str) -> dict[str, WrittenDate]:
    """The dates of one field by the fact that each is: "Vigencia" may give a start and an end."""
    parts = {fact: fold(value)}
    if fact == "effective" and len(halves := _PERIOD.split(parts[fact], maxsplit=1)) == 2:
        parts = {"effective": halves[0], "expires": halves[1]}
    found: dict[str, WrittenDate] = {}
    for name, text in reversed(parts.items()):
        # "Del 1 de marzo al 30 de junio de 2027" gives its year once.
        end = found["expires"].value if "expires" in found else None
        written = find_dates(text, end.year if end else None)
        if end and (day := re.fullmatch(r"(?:del )?(\d\d?)", text)):
            written = find_dates(f"{end.year}-{end.month}-{day[1]}")
        if not written and (month := _MONTH_ONLY.search(text)):
            year, number = int(month[2]), MONTHS.index(month[1]) + 1
            last = calendar.monthrange(year, number)[1]
            written = find_dates(f"{year:04}-{number}-{last if name == 'expires' else 1}")
        if len(written) == 1:
            found[name] = written[0]
        elif written or re.search(r"\d", text):
            return {}
    return found
