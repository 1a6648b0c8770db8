"""What the encoders read beside a sentence: its title, its headings and what it leans on."""

import re
from functools import cache

from appliance.knowledge.documents import Document
from appliance.spanish.markers import heading_name
from appliance.spanish.text import uncapitalised

_BRACKETED = re.compile(r"\s*\([^()]*\)")
_SLIGHT = re.compile(r"(?:el|las?|los|del?|al?|en|que|se|sus?|una?|y|o)", re.IGNORECASE)
# In words. Every one is read by the reranker for each candidate.
_TITLE, _HEADING, _SENTENCE = 8, 8, 16


def _openings(document: Document) -> list[int | None]:
    """For each sentence under a heading that is only a number, the position of the first one under
    it. That one names the subject, which the others call "dichos recursos"."""
    found: list[int | None] = []
    start, headings = None, None
    for position, sentence in enumerate(document.sentences):
        if sentence.headings == headings:
            found.append(start)
            continue
        headings = sentence.headings
        start = position if headings and not heading_name(headings[-1]) else None
        found.append(None)
    return found


def captions(document: Document) -> list[str]:
    title = _ends(_BRACKETED.sub("", document.title), _TITLE)
    made = []

    @cache
    def start(position: int) -> str:
        return " ".join(_telling(document.sentences[position].text)[:_SENTENCE])

    @cache
    def ends(position: int) -> str:
        return _ends(document.sentences[position].text, _SENTENCE)

    for position, opening in enumerate(_openings(document)):
        headings = document.sentences[position].headings
        antecedent = document.antecedent(position)
        above = [heading_name(heading) for heading in headings[-2:-1]]
        parts = [title, *(_ends(heading, _HEADING) for heading in (*above, *headings[-1:]))]
        if opening is not None and opening != antecedent:
            parts.append(start(opening))
        caption = ". ".join(part.rstrip(".:,;") for part in parts if part) + "."
        if antecedent is not None:
            caption += " " + ends(antecedent)
        made.append(caption)
    return made


def _ends(text: str, most: int) -> str:
    """A title's subject, like a lead-in's, often comes last."""
    said = uncapitalised(text).split()
    if len(said) > most:
        said = _telling(text)
    return " ".join(said if len(said) <= most else said[: most // 2] + said[-most // 2 :])


def _telling(text: str) -> list[str]:
    return [word for word in uncapitalised(text).split() if not _SLIGHT.fullmatch(word)]
