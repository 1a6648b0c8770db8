"""Reads "el monto es 2,000" or "corregir la fecha" as a change to a value already given."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from appliance.flows.context import Context
from appliance.flows.definition import Collect
from appliance.flows.validators import Rejection, read_value
from appliance.spanish.text import fold, words
from appliance.spanish.vocabulary import Phrases, Vocabulary

_TOKEN = re.compile(r"[^\W_]+")


@dataclass(frozen=True, slots=True)
class Correction:
    step: Collect
    value: str | Rejection | None
    """None when the message names the value without giving a new one."""
    explicit: bool
    """It uses a verb of correcting."""


def read_correction(text: str, steps: Sequence[Collect], context: Context) -> Correction | None:
    phrases = context.vocabulary.phrases
    tokens = list(_TOKEN.finditer(text))
    said = [fold(token[0]) for token in tokens]
    names = [(step, _names(step, context.vocabulary)) for step in steps]
    place, explicit = 0, False
    while not (longest := max((n.length_at(said, place) for _, n in names), default=0)):
        explicit |= bool(phrases["correct"].length_at(said, place))
        skipped = max(phrases[k].length_at(said, place) for k in ("correct", "apology", "padding"))
        if not skipped:
            return None
        place += skipped
    named = [step for step, name in names if name.length_at(said, place) == longest]
    if len(named) > 1:
        return None
    place += longest
    linked = phrases["linker"].length_at(said, place)
    rest = text[tokens[place + linked - 1].end() :]
    if not words(rest):
        return Correction(named[0], None, explicit)
    if not (linked or rest.startswith(":") or (explicit and named[0].type != "text")):
        return None
    return Correction(named[0], read_value(named[0], rest.lstrip(" :,"), context), explicit)


def _names(step: Collect, vocabulary: Vocabulary) -> Phrases:
    label = words(step.label)
    head = [word for word in label if word not in vocabulary.stop][:1]
    return Phrases([label, head, words(step.id), *map(words, step.names)])
