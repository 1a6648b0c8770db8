"""Rewrites a hurried message with the spelling of the site's own documents."""

import re
from collections.abc import Callable, Mapping
from string import ascii_uppercase

from rapidfuzz import process
from rapidfuzz.distance import OSA

from appliance.spanish.text import fold, stem
from appliance.spanish.vocabulary import Vocabulary

WORD = re.compile(r"(?<![\w@./-])[^\W\d_]+(?![\w@/-])")
_SOUNDS = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        ("ch", "C"),
        ("h", ""),
        ("s?c(?=[ei])|z", "s"),
        ("qu|c|q", "k"),
        ("g(?=[ei])", "j"),
        ("v", "b"),
        ("ll", "y"),
        ("m(?=[bp])", "n"),
        (r"(.)\1", r"\1"),
    )
]
# Shorter words are one slip away from too many real ones: "cobro", "cubro", "cobre".
_SHORTEST_SLIP = 6


def sound(word: str) -> str:
    for pattern, replacement in _SOUNDS:
        word = pattern.sub(replacement, word)
    return word


class Speller:
    def __init__(
        self, vocabulary: Vocabulary, written: Mapping[str, str], is_word: Callable[[str], bool]
    ) -> None:
        """`written` gives each folded word of the corpus as it is written, commonest first."""
        self._is_word = is_word
        self._abbreviations = vocabulary.abbreviations
        self._corpus = written
        self._written = {**vocabulary.spellings, **written}
        self._written |= {word: word for word in vocabulary.stop}
        self._by_initial: dict[str, list[str]] = {}
        for word in (*written, *vocabulary.spellings):
            self._by_initial.setdefault(sound(word[:3])[:1], []).append(word)

    def rewrite(self, text: str, visible: Callable[[str], bool]) -> str:
        """`visible` tells whether a word of the corpus may be shown to the writer."""
        # Accents show care: such a writer's unfamiliar words are meant, not mistyped.
        careful = fold(text.replace("ñ", "n")) != text.replace("ñ", "n").lower()
        return WORD.sub(lambda match: self._word(match[0], careful, visible), text)

    def _word(self, typed: str, careful: bool, visible: Callable[[str], bool]) -> str:
        word = fold(typed)
        # A lone capital is a label, such as annex D or fraction X.
        if (meaning := self._abbreviations.get(word)) and not (
            careful and typed in set(ascii_uppercase)
        ):
            # The documents may use the abbreviation themselves, in capitals.
            acronym = self._corpus.get(word, "")
            return f"{meaning} ({acronym})" if acronym.isupper() and len(word) > 2 else meaning
        if word in self._written:
            return (
                self._written[word] if typed.isupper() or (typed == word and not careful) else typed
            )
        if len(word) < 4 or self._is_word(typed.lower()):
            return typed.lower() if typed.isupper() and len(word) > 5 else typed
        intended = self._intended(word, careful)
        if intended in self._corpus and not visible(intended):
            return typed
        return self._written.get(intended, typed)

    def _intended(self, word: str, careful: bool) -> str:
        heard = sound(word)
        near = process.extract(
            word, self._by_initial.get(heard[:1], []), scorer=OSA.distance, score_cutoff=2, limit=12
        )
        for candidate, _, _ in near:
            if sound(candidate) == heard:
                return candidate
        slips = [candidate for candidate, distance, _ in near if distance == 1]
        if careful or len(word) < _SHORTEST_SLIP or any(stem(slip) == stem(word) for slip in slips):
            return word
        return slips[0] if slips else word
