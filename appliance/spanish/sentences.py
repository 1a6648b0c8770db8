"""Splitting a paragraph of Spanish into sentences."""

import re

from appliance.spanish.text import fold

# These stand before a name or a number, so the capital that follows opens no sentence.
_TITLES = re.compile(
    r"arts?|fraccs?|fr|frac|inc|num|nums|nro|pags?|pp|caps?|secc?|parr|vol|fig|ref|tels?|ext|exp"
    r"|sra?|srta|sres|lic|lcd[ao]|ing|dra?|mtr[ao]|prof|profa|arq|dip|sen|gral|cta|cte|suc|depto"
    r"|dpto|av|avda|blvd|col|edo|cd|mpio|ej|vs|aprox|[a-z]|c\.?p|vo|bo|vo\.bo|atn|ee|p\.ej"
)
# These may close a sentence too, and do when a word that usually opens one follows.
_CLOSING = re.compile(r"(?:[a-z]{1,2}\.)+[a-z]{1,2}|etc|hrs?|min|max|cia|uu|ltda")
_OPENER = re.compile(
    r"(?:El|La|Los|Las|Lo|Un|Una|En|Si|Se|Para|Por|Cuando|Est[aeo]s?|Es|Al|No|Sus?|Con|Sin|Cada"
    r"|Tod[ao]s?|Dich[ao]s?|Después|Además|Asimismo|Debe\w*|Ningun?a?|Ningún|Solo|Sólo) |[¿¡]"
)
_STOP = re.compile(r"""(?<![.?!…])[.?!…]+["”»')\]]* (?=["“«(¿¡]*[A-ZÁÉÍÓÚÜÑ\d$])""")
_NUMBER_LABEL = re.compile(r"(?:\w+ )?(?:[\d.]+[oº°]?|[IVXLC]+|[a-zA-Z])(?: [A-Z][a-zá]+)?")
_ORDINAL, _INSERTED = re.compile(r"\d+[oº°]"), re.compile(r"(?:Bis|Ter|Qu[aá]ter)\b")
# Longer than any label or abbreviation. Looking further back would take quadratic time.
_LOOK_BACK = 80


def split_sentences(text: str) -> list[str]:
    """The sentences of a tidy paragraph, verbatim. Joined by spaces they give it back."""
    sentences = []
    start = 0
    for stop in _STOP.finditer(text):
        before = text[max(start, stop.start() - _LOOK_BACK) : stop.start()]
        if not stop[0].startswith(". ") or _ends(before, text[stop.end() : stop.end() + 12]):
            sentences.append(text[start : stop.end() - 1])
            start = stop.end()
    return [*sentences, text[start:]] if text else []


def _ends(before: str, after: str) -> bool:
    """Whether the full stop between these two texts ends a sentence."""
    if _NUMBER_LABEL.fullmatch(before):
        return False
    word = before.rpartition(" ")[2].lstrip('("“«')
    folded = fold(word)
    if _ORDINAL.fullmatch(word) and _INSERTED.match(after):
        return False
    if folded == "no":
        return not (after[0].isdigit() or word == "No")
    if _CLOSING.fullmatch(folded) or (len(word) == 1 and word.isupper()):
        return bool(_OPENER.match(after))
    return not _TITLES.fullmatch(folded)
