"""Routes one message: reads it, gathers the evidence, and applies the policy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from appliance.inference.installed import Models
from appliance.knowledge.asks import Ask, Lookup
from appliance.knowledge.query import Query, Term, query_text, wanted, weigh
from appliance.knowledge.search import search
from appliance.knowledge.snapshot import Snapshot
from appliance.knowledge.view import View
from appliance.routing import opinion
from appliance.routing.context import Inquiry, Topic, in_context, subject_terms, without_asking
from appliance.routing.lookups import Lookups, split_off_facts
from appliance.routing.names import Names
from appliance.routing.policy import Signals, Verdict, choose
from appliance.routing.router import SURE, Route, Router
from appliance.settings.answers import FLOOR, RoutingSettings
from appliance.settings.calibration import Calibration
from appliance.settings.domains import DomainSettings
from appliance.spanish.message import Message, read_message
from appliance.spanish.spelling import Speller
from appliance.spanish.text import words
from appliance.spanish.vocabulary import Vocabulary
from appliance.stopwatch import Stopwatch


@dataclass(frozen=True, slots=True)
class Decision:
    message: Message
    verdict: Verdict
    signals: Signals
    inquiry: Inquiry
    whole: Ask | None = None
    """The message as one query."""
    route: Route | None = None
    asks: tuple[Ask, ...] = ()
    entities: dict[str, object] = field(default_factory=dict)

    @property
    def domain(self) -> str | None:
        return self.route.domain if self.route else None

    @property
    def confidence(self) -> float:
        return self.route.confidence if self.route else 1.0


class Desk:
    """Lives as long as its snapshot."""

    def __init__(
        self,
        snapshot: Snapshot,
        models: Models,
        vocabulary: Vocabulary,
        calibration: Calibration,
        settings: RoutingSettings,
        domains: Mapping[str, DomainSettings],
    ) -> None:
        self.snapshot = snapshot
        self._models = models
        self._vocabulary = vocabulary
        self._calibration = calibration
        self._always = settings.model == "always"
        self._domains = domains
        self._speller = Speller(vocabulary, snapshot.spellings(), models.embedder.knows)
        self._names = Names(snapshot, vocabulary)
        self._router = Router(snapshot, vocabulary, self._names, calibration)

    def prime(self) -> None:
        """Has the language model read its instructions now, in the background."""
        self._models.language_model.prime(opinion.instructions(self.snapshot.domains))

    def read(self, text: str, view: View) -> Message:
        return read_message(self._speller.rewrite(text, view.uses), self._vocabulary)

    def gather(self, message: Message, topic: Topic, view: View) -> tuple[Inquiry, Ask]:
        """The message in its context, and what the search finds for it as a whole."""
        inquiry = in_context(message, topic, self._names, self._vocabulary, view)
        return inquiry, self._ask(inquiry.context, " ".join(inquiry.asks), inquiry, view)

    def route(
        self, text: str, topic: Topic, view: View, watch: Stopwatch, use_model: bool = True
    ) -> Decision:
        with watch.stage("read"):
            message = self.read(text, view)
        if message.courtesy:
            return _courtesy(message)
        with watch.stage("search"):
            inquiry, whole = self.gather(message, topic, view)
        with watch.stage("route"):
            previous = inquiry.follows.domain if inquiry.follows else None
            route = self._router.by_evidence(whole.query, whole.hits, previous)
            asks = self._with_lookups([whole], route, view)
        parts = (
            inquiry.asks if len(inquiry.asks) > 1 else split_off_facts(asks[0], self._vocabulary)
        )
        if len(parts) > 1 and not _wholly_across(asks[0]):
            with watch.stage("search"):
                asks = self._with_lookups(self._parts(parts, inquiry, view), route, view)
        if message.greets_idly and (route.in_scope < SURE or not self._subject(whole.query)):
            return _courtesy(replace(message, courtesy="greeting"))
        across = any(_across_processes(ask) for ask in asks)
        vague = not across and self._is_vague(whole, inquiry, route)
        settled = across or vague or message.wants_person or route.confidence >= SURE
        if use_model and (self._always or not settled):
            with watch.stage("model"):
                route = self._router.with_model(route, whole.query, self._models.language_model)
                asks = self._with_lookups(asks, route, view)
        if across or vague or any(map(_outright, asks)):
            route = replace(route, in_scope=max(route.in_scope, SURE))
        signals = Signals(
            wants_person=message.wants_person,
            domain=route.domain,
            confidence=1.0 if across else route.confidence,
            threshold=self._domains.get(route.domain or "", DomainSettings()).threshold,
            vague=vague,
            unknown=tuple(term.word for term in whole.query.asked if not term.frequency),
        )
        entities = self._entities(whole.query, asks)
        return Decision(
            message, choose(signals), signals, inquiry, whole, route, tuple(asks), entities
        )

    def _ask(self, context: str, ask: str, inquiry: Inquiry, view: View) -> Ask:
        terms = weigh(context, ask, self._vocabulary, view)
        if inquiry.follows:  # The earlier question lends its subject, and not what it asked.
            subject = subject_terms(terms, words(context), self._vocabulary)
            terms = tuple(term for term in terms if term.asked or term in subject)
        asks_anew = inquiry.follows and wanted(ask, self._vocabulary)
        text = query_text(without_asking(context, self._vocabulary) if asks_anew else context, ask)
        query = Query(
            ask=ask,
            context=context,
            text=text,
            terms=terms,
            wants=wanted(ask, self._vocabulary) or inquiry.inherited,
            vector=self._models.embedder.queries([text])[0],
            follows=bool(inquiry.follows),
            anchor=inquiry.follows.passage if inquiry.follows else None,
        )
        return Ask(query, search(query, view, self._calibration.ranking))

    def _parts(self, parts: Sequence[str], inquiry: Inquiry, view: View) -> list[Ask]:
        """Any part may hold the subject of the others."""
        asks = []
        for part in parts:
            others = " ".join(other for other in parts if other != part)
            terms = weigh("", others, self._vocabulary, view)
            subject = {term.word for term in subject_terms(terms, words(others), self._vocabulary)}
            kept = [
                word.strip("¿?") for word in others.split() if subject.intersection(words(word))
            ]
            context = " ".join([inquiry.context, *kept]).strip()
            ask = self._ask(context, part.removeprefix("y "), inquiry, view)
            borrowed = frozenset(subject).difference(words(f"{inquiry.context} {part}"))
            asks.append(replace(ask, query=replace(ask.query, part=True, borrowed=borrowed)))
        return asks

    def _with_lookups(self, asks: list[Ask], route: Route, view: View) -> list[Ask]:
        lookups = Lookups(
            view, self._vocabulary, self._names, self._calibration.lookup, route.domains, route.hint
        )
        return [replace(ask, lookup=lookups.read(ask.query, ask.hits)) for ask in asks]

    def _subject(self, query: Query) -> list[Term]:
        return subject_terms(query.terms, words(query.text), self._vocabulary)

    def _is_vague(self, whole: Ask, inquiry: Inquiry, route: Route) -> bool:
        """It has no subject, or only a word that the documents of several domains use."""
        query, domains = whole.query, self.snapshot.domains.values()
        subject = self._subject(query)
        named = self._names.named(query.terms)
        if inquiry.follows or self._names.named([replace(t, synonyms=()) for t in query.terms]):
            return False
        if all(term.stem in self._vocabulary.aspects for term in subject):
            # "Los cobros que no hizo" has only such words, and yet a subject.
            several = len(self.snapshot.sources) > 1 or len(domains) > 1
            return several and not (named and len(query.terms) > 3)
        if (
            named
            or len(subject) > 1
            or "definition" in query.wants
            or max(route.domains.values()) > 0.9
        ):
            return False
        using = {h.passage.source.id for h in whole.hits if subject[0].stem in h.passage.stems}
        return sum(bool(domain.documents & using) for domain in domains) > 2

    def _entities(self, query: Query, asks: list[Ask]) -> dict[str, object]:
        facts = [lookup.facts for lookup in map(_accepted, asks) if lookup and lookup.facts]
        kind = opinion.FACTS if len(facts) == len(asks) else opinion.BOTH
        return {
            "tipo_consulta": kind if facts else opinion.STEPS,
            "procesos": self._names.named(query.terms),
            "campos": [column for fact in facts for column in fact.columns],
        }


def _courtesy(message: Message) -> Decision:
    signals = Signals(courtesy=True)
    return Decision(message, choose(signals), signals, Inquiry("", ()))


def _accepted(ask: Ask) -> Lookup | None:
    return ask.lookup if ask.lookup and ask.lookup.probability >= FLOOR else None


def _across_processes(ask: Ask) -> bool:
    lookup = _accepted(ask)
    return bool(lookup and lookup.across)


def _outright(ask: Ask) -> bool:
    """A process, a column and nothing else is in scope, however little else the site has."""
    lookup = _accepted(ask)
    return bool(lookup and lookup.facts and not lookup.particular)


def _wholly_across(ask: Ask) -> bool:
    return _across_processes(ask) and not (ask.lookup and ask.lookup.left)
