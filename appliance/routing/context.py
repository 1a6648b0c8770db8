"""Reads a message in the light of the one before it."""

from dataclasses import dataclass, replace

from appliance.knowledge.query import Term, wanted, weigh
from appliance.knowledge.view import View
from appliance.routing.names import Names
from appliance.spanish.message import Message
from appliance.spanish.text import stem, words
from appliance.spanish.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Topic:
    """What a conversation remembers of its subject."""

    domain: str | None = None
    question: str = ""
    """The question that opened the subject."""
    ask: str = ""
    """The latest thing asked about it."""
    unsettled: bool = False
    """The teller was asked which process `ask` is about."""
    options: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Inquiry:
    context: str
    asks: tuple[str, ...]
    follows: Topic | None = None
    inherited: frozenset[str] = frozenset()
    """What the question before wanted, when this one has no question word of its own."""


def in_context(
    message: Message, topic: Topic, names: Names, vocabulary: Vocabulary, view: View
) -> Inquiry:
    alone = Inquiry(message.story, message.asks)
    if not topic.ask or message.new_subject:
        return alone
    said = words(message.text)
    if topic.unsettled and said[-1:] and said[-1] in map(str, range(1, len(topic.options) + 1)):
        picked = topic.options[int(said[-1]) - 1]
        return _about(topic.ask, picked) if len(said) <= 3 else alone
    terms = weigh("", message.text, vocabulary, view)
    own = subject_terms(terms, said, vocabulary)
    named = names.named(terms)
    asks = bool(wanted(message.text, vocabulary)) or any(
        vocabulary.phrases[kind].found_in(said[:4]) for kind in ("interrogative", "steps")
    )
    if topic.unsettled:
        return alone if asks and (named or len(own) > 2) else _about(topic.ask, message.text)
    if vocabulary.phrases["every_process"].found_in(said):
        return alone
    if named and topic.domain not in named:
        name = names.stems[named[0]]
        rest = [term for term in own if not term.match(name)]
        if not asks and len(rest) <= 1:
            # "¿Y una queja?" repeats the question for another process.
            former = names.stems.get(topic.domain or "", frozenset())
            kept = [w for w in topic.ask.split() if former.isdisjoint(map(stem, words(w)))]
            return _about(" ".join(kept), message.text)
        if not message.continues or names.shares(terms)[named[0]] > 0.75:
            return alone
    short = 3 if vocabulary.phrases["pronoun"].found_in(said) else 1
    elliptical = (
        len(own) <= short and not named and "definition" not in wanted(message.text, vocabulary)
    )
    if not elliptical and not (message.continues and len(own) <= 8):
        return alone
    earlier = topic.question if topic.ask in topic.question else f"{topic.question} {topic.ask}"
    return replace(
        alone,
        context=f"{earlier} {message.story}".strip(),
        follows=topic,
        inherited=frozenset() if asks else wanted(topic.ask, vocabulary),
    )


def subject_terms(terms: tuple[Term, ...], said: list[str], vocabulary: Vocabulary) -> list[Term]:
    """The terms that say what a question is about, and not what it asks of it."""
    cues = (*vocabulary.asks.values(), *vocabulary.cues.values(), *vocabulary.loose_cues.values())
    phrases = (vocabulary.phrases[kind] for kind in ("steps", "average"))
    asking = {stem(word) for cue in (*cues, *phrases) for word in cue.words_in(said)}
    return [term for term in terms if term.stem not in asking | vocabulary.generic_stems]


def _about(ask: str, subject: str) -> Inquiry:
    return Inquiry(
        "", (f"{ask.rstrip('?. ')} {subject.strip('¿?. ').removeprefix('Y ').removeprefix('y ')}?",)
    )
