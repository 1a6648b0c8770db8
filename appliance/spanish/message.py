"""Takes a message apart: courtesies, the customer's story, and the things that it asks."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from appliance.spanish.text import fold, words
from appliance.spanish.vocabulary import Phrases, Vocabulary

_TOKEN = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+")
_CLAUSE = re.compile(r"(?<=[?!;])\s+|(?<=[^\W\d]{3}\.)\s+|(?<=\d\.)\s+|\s*(?=¿)")
_MOST_PARTS = 3


@dataclass(frozen=True, slots=True)
class Message:
    story: str
    asks: tuple[str, ...]
    """Empty when the message is courtesy alone."""
    courtesy: Literal["greeting", "thanks"] | None
    greets_idly: bool
    """A greeting and a few words that ask nothing: "hola, ya llegué"."""
    wants_person: bool
    continues: bool
    """It is worded as a sequel to the message before."""
    new_subject: bool

    @property
    def text(self) -> str:
        return " ".join((self.story, *self.asks)).strip()


def read_message(text: str, vocabulary: Vocabulary) -> Message:
    body, dropped = _without_courtesies(text, vocabulary)
    story, asks = _story_and_asks(body, vocabulary) if body else ("", [])
    said = words(body)
    phrases = vocabulary.phrases
    courtesy: Literal["greeting", "thanks"] | None = None
    if not body:
        courtesy = "thanks" if "thanks" in dropped else "greeting"
    return Message(
        story=story,
        asks=tuple(asks),
        courtesy=courtesy,
        greets_idly="greeting" in dropped
        and "?" not in body
        and len(set(said) - vocabulary.stop) <= 3
        and not any(cues.found_in(said) for cues in _asking(vocabulary)),
        wants_person=_wants_person(said, vocabulary),
        continues=bool(phrases["continuation"].length_at(said))
        or (not story and phrases["reference"].found_in(said)),
        new_subject="new_subject" in dropped or phrases["new_subject"].length_at(said, 1) > 1,
    )


def _asking(vocabulary: Vocabulary) -> list[Phrases]:
    kinds = ("interrogative", "request", "steps", "person", "need")
    return [*(vocabulary.phrases[kind] for kind in kinds), *vocabulary.asks.values()]


def _without_courtesies(text: str, vocabulary: Vocabulary) -> tuple[str, set[str]]:
    tokens = list(_TOKEN.finditer(text))
    said = [fold(token[0]) for token in tokens]
    start, dropped = 0, set()
    while start < len(said):
        length, kind = max(
            (vocabulary.phrases[kind].length_at(said, start), kind)
            for kind in ("greeting", "thanks", "courtesy", "new_subject")
        )
        if not length:
            break
        start += length
        dropped.add(kind)
    rest = said[start:]
    empty = vocabulary.stop | vocabulary.filler
    asked = vocabulary.phrases["interrogative"].found_in(rest)
    if dropped & {"greeting", "thanks"} and not asked and all(word in empty for word in rest):
        return "", dropped
    if not rest:
        return ("" if dropped else text), dropped
    if not start:
        return text, dropped
    return text[tokens[start - 1].end() :].lstrip(" ,.;:!¡?"), dropped


def _story_and_asks(text: str, vocabulary: Vocabulary) -> tuple[str, list[str]]:
    clauses = [clause for clause in _CLAUSE.split(text) if _TOKEN.search(clause)] or [text]
    clauses = [c for c in clauses if _without_courtesies(c, vocabulary)[0]] or clauses
    questions = [c for c in clauses if "?" in c or "¿" in c] or clauses[-1:]
    story = [clause for clause in clauses if clause not in questions]
    if "¿" not in questions[0]:
        told, questions[0] = _cut_story(questions[0], vocabulary)
        story.append(told)
    asks: list[str] = []
    for part in (part for question in questions for part in _parts(question, vocabulary)):
        # "¿Se puede? ¿O qué hago?" is one question.
        if asks and (words(part)[:1] == ["o"] or len(asks) == _MOST_PARTS):
            asks[-1] += f" {part}"
        else:
            asks.append(part)
    return " ".join(filter(None, story)), asks


def _cut_story(text: str, vocabulary: Vocabulary) -> tuple[str, str]:
    """With no punctuation to go by, the question starts at the first unmistakable question word."""
    tokens = list(_TOKEN.finditer(text))
    said = [fold(token[0]) for token in tokens]
    for span in vocabulary.phrases["interrogative"].spans(said):
        start = span.start
        if start < 3:
            break
        asking = any(asks.length_at(said, start) for asks in vocabulary.asks.values())
        if asking or said[start] not in ("que", "como", "cuando"):
            start -= bool(vocabulary.phrases["preposition"].length_at(said, start - 1))
            if said[start - 1] == "y":
                break
            return text[: tokens[start].start()].strip(), text[tokens[start].start() :]
    return "", text


def _parts(question: str, vocabulary: Vocabulary) -> list[str]:
    """ "¿Cuánto tarda y quién lo autoriza?" asks two things."""
    tokens = list(_TOKEN.finditer(question))
    said = [fold(token[0]) for token in tokens]
    phrases = vocabulary.phrases
    in_steps = {index for span in phrases["steps"].spans(said) for index in span}
    cuts = [0]
    for index in range(2, len(said) - 1):
        if said[index] != "y":
            continue
        after = index + 1 + phrases["preposition"].length_at(said, index + 1)
        asks_again = any(phrases["interrogative"].length_at(said, at) for at in (index + 1, after))
        # "Qué hago primero y qué después" is one request for the steps.
        if (asks_again or phrases["request"].length_at(said, after)) and index not in in_steps:
            cuts.append(tokens[index].start())
    return [question[a:b].strip(" ,") for a, b in pairwise([*cuts, len(question)])]


def _wants_person(said: list[str], vocabulary: Vocabulary) -> bool:
    phrases = vocabulary.phrases
    people = list(phrases["person"].spans(said))
    rest = set(said) - phrases["person"].words_in(said) - phrases["courtesy"].words_in(said)
    if len(said) <= 4 and rest <= vocabulary.stop and not phrases["interrogative"].found_in(said):
        return bool(people)
    for contact in phrases["contact"].spans(said):
        mine = any(
            word == "mi" or word.endswith("me") for word in said[contact.start : contact.stop]
        )
        if not mine and phrases["third_party"].found_in(said[: contact.start][-4:]):
            continue
        place = bisect_left(people, contact.stop, key=lambda person: person.start)
        for person in people[max(place - 1, 0) : place + 1]:  # The nearest on each side.
            follows = person.start >= contact.stop
            between = (
                said[contact.stop : person.start] if follows else said[person.stop : contact.start]
            )
            if set(between) <= vocabulary.stop if follows else mine and len(between) <= 3:
                return True
    return False
