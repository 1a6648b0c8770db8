"""Reads a message in the light of the one before it."""

from dataclasses import dataclass

from appliance.knowledge.query import Term, wanted, weigh
from appliance.knowledge.schema import POSITION_BITS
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
    passage: int | None = None
    """The sentence that last answered, or came nearest to it."""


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
    inherited = frozenset() if asks else wanted(topic.ask, vocabulary)
    if named and topic.domain not in named and not asks and (message.continues or len(own) <= 2):
        # "¿Y una queja?" repeats the question for another process.
        former = names.stems.get(topic.domain or "", frozenset())
        kept = " ".join(w for w in topic.ask.split() if former.isdisjoint(map(stem, words(w))))
        if all(term.match(names.stems[named[0]]) for term in own):
            return _about(kept, message.text)
        return Inquiry(kept, message.asks, Topic(named[0], message.text), inherited)
    if named and topic.domain not in named:
        return alone
    pronoun = vocabulary.phrases["pronoun"].found_in(said)
    # A question word and two words of subject make a whole question.
    short = len(own) <= (3 if pronoun else 1 if asks else 2)
    defines = "definition" in wanted(message.text, vocabulary)
    elliptical = short and not (named or defines or message.story)
    elliptical = elliptical and (pronoun or all(_used_in(topic, term, view) for term in own))
    if not elliptical and not (message.continues and len(own) <= 8):
        return alone
    earlier = topic.question if topic.ask in topic.question else f"{topic.question} {topic.ask}"
    return Inquiry(f"{earlier} {message.story}".strip(), message.asks, topic, inherited)


def subject_terms(terms: tuple[Term, ...], said: list[str], vocabulary: Vocabulary) -> list[Term]:
    """The terms that say what a question is about, and not what it asks of it."""
    cues = (*vocabulary.asks.values(), *vocabulary.cues.values(), *vocabulary.loose_cues.values())
    phrases = (vocabulary.phrases[kind] for kind in ("steps", "average"))
    asking = {stem(word) for cue in (*cues, *phrases) for word in cue.words_in(said)}
    return [term for term in terms if term.stem not in asking | vocabulary.generic_stems]


def without_asking(question: str, vocabulary: Vocabulary) -> str:
    """ "¿Cuánto tarda una aclaración?" is "una aclaración.", so that it is not answered again."""
    said = words(question)
    asking = {word for cues in vocabulary.asks.values() for word in cues.words_in(said)}
    kept = (word for word in question.split() if not asking.issuperset(words(word)))
    return " ".join(kept).replace("¿", "").replace("?", ".")


def _used_in(topic: Topic, term: Term, view: View) -> bool:
    """A word that the subject's documents never use starts another subject."""
    domain = view.snapshot.domains.get(topic.domain or "")
    found = view.matching([term.stem, *(s for synonym in term.synonyms for s in synonym)], 200)
    return bool(domain and any(key >> POSITION_BITS in domain.documents for key in found))


def _about(ask: str, subject: str) -> Inquiry:
    return Inquiry(
        "", (f"{ask.rstrip('?. ')} {subject.strip('¿?. ').removeprefix('Y ').removeprefix('y ')}?",)
    )
