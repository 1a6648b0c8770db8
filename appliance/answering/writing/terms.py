"""A sentence as the terms that carry its meaning, so that wordings of one thing compare equal."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from appliance.settings.section import read_toml
from appliance.spanish.amounts import number_from_words
from appliance.spanish.text import fold
from appliance.spanish.vocabulary import Phrases

LANGUAGE = read_toml(Path(__file__).with_name("language.toml"))

# A figure, a code or an address is one piece. So is any symbol: none may come or go unnoticed.
_PIECE = re.compile(r"\w+(?:(?:[-@./:]|(?<=\d),(?=\d))\w+)*|\S")
# The search's stems are of no use here: they make "acreditante" and "acreditado" one word.
_FUTURE = re.compile(r"(?<=\w\w)([aei])rá(n?)$")
_CONTRACTIONS = {"al": "a", "del": "de"}
_KINDS = {word: kind for kind, listed in LANGUAGE["kinds"].items() for word in listed.split()}
_LONGEST_NUMERAL = 12


@dataclass(frozen=True, slots=True)
class Term:
    key: str
    kind: str = field(default="words", compare=False)


COMMA, STOP = Term(",", "pauses"), Term(";", "pauses")
_PAUSES = {",": COMMA, ";": STOP, ".": STOP, ":": Term(":", "pauses")}


def terms(text: str) -> list[Term]:
    found: list[Term] = []
    for term in _read(_pieces(text)):
        if term.kind == "figures" and found[-1:] == [Term("$")]:
            found[-1:] = [term, Term("pesos", "units")]
        elif not (term.key == "pesos" and found[-1:] == [term]):
            found.append(term)
    kept = [index for index, term in enumerate(found) if term.kind != "pauses"]
    return found[kept[0] : kept[-1] + 1] if kept else []


def _pieces(text: str) -> list[tuple[str, bool]]:
    """Each piece in lower case and the present tense, and whether it is capitalised as a name."""
    pieces = []
    for index, piece in enumerate(_PIECE.findall(text)):
        word = _CONTRACTIONS.get(piece.lower(), piece.lower())
        word = _FUTURE.sub(lambda ending: ending[1].replace("i", "e") + ending[2], word)
        if word not in LANGUAGE["articles"]:
            pieces.append((word, index > 0 and piece[0].isupper()))
    return pieces


def _words(phrase: str) -> tuple[str, ...]:
    return tuple(word for word, _ in _pieces(phrase))


_PLAIN: dict[tuple[str, ...], tuple[str, ...]] = {
    **{_words(other): _words(plain) for plain, same in LANGUAGE["same"].items() for other in same},
    **{_words(phrase + comma): () for phrase in LANGUAGE["padding"] for comma in ("", ",")},
}
_REPLACEABLE = Phrases(_PLAIN)


def _read(pieces: Sequence[tuple[str, bool]]) -> Iterator[Term]:
    said, start = [word for word, _ in pieces], 0
    while start < len(said):
        if length := _REPLACEABLE.length_at(said, start):
            yield from (_term(word, False) for word in _PLAIN[tuple(said[start : start + length])])
        elif figure := _figure(said[start : start + _LONGEST_NUMERAL]):
            length, value = figure
            yield Term(repr(value), "figures")
        else:
            yield _term(*pieces[start])
        start += length or 1


def _figure(said: Sequence[str]) -> tuple[int, float] | None:
    """The longest number that the words open with. With a leading zero it is a code."""
    if re.match(r"0\d", said[0]) or number_from_words(fold(said[0])) is None:
        return None
    for length in range(len(said), 0, -1):
        value = number_from_words(fold(" ".join(said[:length])))
        if value is not None and said[length - 1] != "y":
            return length, value
    return None


def _term(word: str, capital: bool) -> Term:
    if word in _PAUSES:
        return _PAUSES[word]
    if word[0].isdigit():
        return Term(word, "dates" if word.count("/") == 2 else "figures")
    name = capital or (len(word) > 1 and not word.isalpha())
    return Term(word, _KINDS.get(word, "names" if name else "words"))
