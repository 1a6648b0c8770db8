"""Folding text so that the ways people type a word compare equal."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

_MARKS = re.compile("[\u0300-\u036f]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b-\u200f\u202a-\u202e\ud800-\udfff\ufeff]")
# Normalising sorts each pile of combining marks, in quadratic time. Their 31st and later go.
_PILE = re.compile(r"([^\w\s\x00-\x7f]{30})[^\w\s\x00-\x7f]+")
_WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+")
_STEMMER = Stemmer.Stemmer("spanish", 0)
_STEMMER_LOCK = threading.Lock()
# Snowball knows these endings only with their accents, which folding removed.
_ACCENTED_ENDINGS = (("acion", "ación"), ("ucion", "ución"))
# Policies speak in the future tense, which without its accent looks like "chequera".
_FUTURE = re.compile(r"(?<=[aei]r)án?\b", re.IGNORECASE)


def tidy(text: str) -> str:
    """Composed accents, single spaces and no invisible characters."""
    text = _PILE.sub(r"\1", _INVISIBLE.sub("", text))
    return " ".join(unicodedata.normalize("NFC", text).split())


def uncapitalised(text: str) -> str:
    """A text in capitals as a sentence. The encoders would read it nearly letter by letter."""
    capitals = sum(map(str.isupper, text))
    return text.capitalize() if capitals > max(7, 2 * sum(map(str.islower, text))) else text


def fold(text: str) -> str:
    """Lower case, no accents, white space folded."""
    return " ".join(_MARKS.sub("", unicodedata.normalize("NFKD", text)).lower().split())


def words(text: str) -> list[str]:
    """The folded words of a text. 1,500.00 is one word, and "abrirá" is "abrir"."""
    return _WORD.findall(fold(_FUTURE.sub("", text)))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """The stem of a folded word."""
    if word[0].isdigit():
        return word.replace(",", "").removesuffix(".00").replace(".", "p")
    for plain, accented in _ACCENTED_ENDINGS:
        if word.endswith(plain):
            word = word.removesuffix(plain) + accented
            break
    with _STEMMER_LOCK:
        return fold(_STEMMER.stemWord(word))
