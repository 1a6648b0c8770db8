"""Tells a request to start a procedure from a question about it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from appliance.flows.definition import Flow
from appliance.flows.hearing import expanded, is_question
from appliance.spanish.text import stem, words
from appliance.spanish.vocabulary import Phrases, Vocabulary, outside

# Any longer, and a wish with no trigger is a story that waits for advice.
_MOST_WORDS = 6


@dataclass(frozen=True, slots=True)
class Intent:
    flow: Flow | None
    """None when the words ask to start something, and leave it to the router to say what."""


def read_intent(text: str, flows: Collection[Flow], vocabulary: Vocabulary) -> Intent | None:
    for flow in flows:
        if words(text) == words(flow.name) and "?" not in text:
            return Intent(flow)
    if not flows or is_question(text, vocabulary):
        return None
    said, phrases = expanded(text, vocabulary), vocabulary.phrases
    polite = [phrases[kind] for kind in ("greeting", "courtesy", "padding")]
    ignored = vocabulary.stop | vocabulary.filler
    rest = outside(said, *polite, phrases["wish"], phrases["wish_of_another"], phrases["value"])
    subject = {stem(word) for word in rest if word not in ignored and word.isalpha()}
    own, others = (
        [
            said[span.stop :]
            for span in phrases[kind].spans(said)
            if not phrases["hedge"].found_in(said[max(0, span.start - 1) : span.start])
        ]
        for kind in ("wish", "wish_of_another")
    )
    for wished in own:
        if triggered := _triggered(wished, flows, vocabulary):
            return Intent(triggered)
    # These count only with nothing more to them: "cancelar tarjeta con saldo" is a search.
    for wished in (*others, outside(said, *polite)):
        triggered = _triggered(wished, flows, vocabulary)
        if triggered and subject <= _own_stems(triggered, vocabulary):
            return Intent(triggered)
    vague = any(phrases["start_verb"].length_at(wished) for wished in own)
    return Intent(None) if vague and len(subject) <= _MOST_WORDS else None


def asks_how(text: str, flow: Flow, vocabulary: Vocabulary) -> bool:
    """The message is about doing what the procedure does, so starting it is worth an offer."""
    said, phrases = expanded(text, vocabulary), vocabulary.phrases
    cues = (phrases["how"], phrases["steps"], phrases["wish"], phrases["wish_of_another"])
    triggers = Phrases(vocabulary.stems(trigger) for trigger in (flow.name, *flow.triggers))
    named = triggers.found_in(vocabulary.stems(" ".join(said)))
    return named and any(cue.found_in(said) for cue in cues)


def _triggered(said: Sequence[str], flows: Collection[Flow], vocabulary: Vocabulary) -> Flow | None:
    """The procedure with the longest trigger that opens the words."""
    rest = [stem(word) for word in said[1:] if word not in vocabulary.stop]
    lengths: dict[str, int] = {}
    for flow in flows:
        for trigger in (flow.name, *flow.triggers):
            verb, *others = words(trigger) or [""]
            wanted = vocabulary.stems(" ".join(others))
            # The verb itself, since "cancelación" has the stem of "cancelar".
            if said and said[0] in (verb, verb.removesuffix("r")) and rest[: len(wanted)] == wanted:
                lengths[flow.id] = max(lengths.get(flow.id, 0), len(wanted) + 1)
    best = [flow for flow in flows if lengths.get(flow.id) == max(lengths.values(), default=0)]
    return best[0] if len(best) == 1 else None


def _own_stems(flow: Flow, vocabulary: Vocabulary) -> set[str]:
    options = [option for step in flow.fields.values() for option in step.options]
    names = (name for option in options for name in (option.label, *option.words))
    return set(vocabulary.stems(" ".join((flow.name, *flow.triggers, *names))))
