"""Tells commands, picks and questions from values. No model is involved."""

from collections.abc import Sequence

from appliance.spanish.amounts import number_from_words
from appliance.spanish.text import words
from appliance.spanish.vocabulary import Vocabulary, outside


def expanded(text: str, vocabulary: Vocabulary) -> list[str]:
    """The folded words, with abbreviations written out."""
    return words(" ".join(vocabulary.abbreviations.get(word, word) for word in words(text)))


def is_only(kind: str, text: str, vocabulary: Vocabulary) -> bool:
    """The whole message is that command: "cancelar" is one, and "cancelar la tarjeta" is not."""
    said, phrases = words(text), vocabulary.phrases
    if "?" in text and kind != "menu":
        return False
    padding = phrases["politeness" if kind == "yes" else "padding"]
    return phrases[kind].found_in(said) and not outside(said, phrases[kind], padding)


def picked(text: str, options: Sequence[str], vocabulary: Vocabulary) -> int | None:
    """The index of the option that the message gives by its label or its number."""
    said = words(text)
    if "?" in text:
        return None
    for index, option in enumerate(options):
        if said in (words(option), [str(index + 1), *words(option)]):
            return index
    rest = outside(said, vocabulary.phrases["politeness"])
    if len(rest) != 1 or len(rest[0]) > 20 or not rest[0].isalnum() or text.startswith(("-", "$")):
        return None
    ordinals = ("prim", "segu", "terc", "cuar", "quin")
    if vocabulary.phrases["ordinal"].found_in(rest) and rest[0][:4] in ordinals:
        number: float | None = ordinals.index(rest[0][:4]) + 1
    else:
        number = int(rest[0]) if rest[0].isdecimal() else number_from_words(rest[0])
    return int(number) - 1 if number and number <= len(options) else None


def is_question(text: str, vocabulary: Vocabulary) -> bool:
    said = expanded(text, vocabulary)
    return "?" in text or "¿" in text or vocabulary.phrases["asking"].found_in(said)


def is_plainly_question(text: str, vocabulary: Vocabulary) -> bool:
    """Strict enough to use where any text would do as the value."""
    said, phrases = expanded(text, vocabulary), vocabulary.phrases
    if text.startswith("¿") or text.endswith("?"):
        return len(said) > 1
    start = phrases["continuation"].length_at(said)
    return bool(phrases["asking"].length_at(said, start)) and (
        not phrases["narrating"].length_at(said, start)
    )
