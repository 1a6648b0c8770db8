"""What one played case teaches each set of weights."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from appliance.access.principal import COMMAND_LINE
from appliance.answering.excerpts import Excerpts
from appliance.answering.findings import Facts, Finding
from appliance.evaluation.cases import Case
from appliance.evaluation.fitting import Observation, yes_or_no
from appliance.evaluation.runs import Result
from appliance.knowledge.asks import Ask
from appliance.knowledge.facts import find_facts
from appliance.knowledge.passages import Passage
from appliance.knowledge.view import View
from appliance.turn import replies
from appliance.turn.assistant import Assistant


def near_miss_weight(cases: Sequence[Case]) -> float:
    """A wrong answer costs more than silence, so a near miss counts for more; and for more still
    where near misses are few, so that they always outweigh the questions that sentences answer."""
    near_misses = sum(case.kind == "unanswerable" for case in cases)
    return max(2.5, 1.75 * sum(map(_quotes_sentences, cases)) / max(1, near_misses))


def ranking(result: Result, _: Assistant) -> Iterator[Observation]:
    decision = result.turn.decision
    if decision and decision.whole and _quotes_sentences(result.case):
        hits = decision.whole.hits
        right = _evidence(result, [hit.passage for hit in hits])
        yield Observation([hit.features for hit in hits], right)


def domain(result: Result, assistant: Assistant) -> Iterator[Observation]:
    decision, case = result.turn.decision, result.case
    if not decision or not decision.route:
        return
    snapshot = assistant.shelf.current()
    sources = {key for key, source in snapshot.sources.items() if source.name == case.source}
    right = {key for key, domain in snapshot.domains.items() if domain.documents & sources}
    if case.kind == "table" and not any(ask.lookup and ask.lookup.across for ask in decision.asks):
        rows = {p.id: " ".join((p.id, *p.facts.values())) for p in snapshot.table.processes}
        right = {key for key, row in rows.items() if case.keys_in(row) == len(case.keys)}
    right = {case.domain} if case.domain else right
    features = decision.route.domain_features
    yield Observation([*features.values()], [key in right for key in features])


def scope(result: Result, assistant: Assistant) -> Iterator[Observation]:
    decision, case = result.turn.decision, result.case
    if not decision or not decision.route:
        return
    # A process that the table lacks is still the bank's business; a missing subject may not be.
    near_miss = case.kind == "unanswerable" and bool(assistant.shelf.current().table.processes)
    if case.answerable or case.domain or near_miss or case.kind == "out_of_scope":
        seen = yes_or_no(decision.route.scope_features, case.kind != "out_of_scope")
        # The sites without documents have four times the off-topic share of a real desk.
        plentiful = case.kind == "out_of_scope" and decision.route.scope_features["no_documents"]
        yield replace(seen, weight=0.25 if plentiful else 1.0)


def choice(result: Result, _: Assistant) -> Iterator[Observation]:
    for finding in result.turn.findings:
        if finding.judgement and _quotes_sentences(result.case):
            candidates = finding.judgement.candidates
            right = _evidence(result, [candidate.passage for candidate in candidates])
            yield Observation([candidate.features for candidate in candidates], right)


def gate(result: Result, assistant: Assistant) -> Iterator[Observation]:
    view = _view(assistant)
    for finding in result.turn.findings:
        judgement = finding.judgement
        if (
            not judgement
            or not judgement.candidates
            or result.case.kind == "table"
            or finding.facts
        ):
            continue
        quoted = Excerpts(view, assistant.vocabulary).quote(finding.ask.query, judgement.candidates)
        right = _would_be_right(result, replace(finding, facts=None, passages=quoted), view)
        # The invented near misses on other subjects than a bank's are easier than real ones.
        foreign = judgement.features["unlike_work"] and not result.case.answerable
        yield replace(yes_or_no(judgement.features, right), weight=3.0 if foreign else 1.0)


def lookup(result: Result, assistant: Assistant) -> Iterator[Observation]:
    decision = result.turn.decision
    if decision and decision.verdict.action == "answer":
        yield from _lookups(result, decision.asks, _view(assistant))


def row(result: Result, assistant: Assistant) -> Iterator[Observation]:
    asks = (finding.ask for finding in result.turn.findings)
    read = [ask for ask in asks if ask.lookup and "reranker" in ask.lookup.features]
    yield from _lookups(result, read, _view(assistant))


def _lookups(result: Result, asks: Sequence[Ask], view: View) -> Iterator[Observation]:
    for ask in asks:
        if read := ask.lookup:
            rows = find_facts(view.snapshot, read.facts) if read.facts else []
            facts = Facts(read.facts, rows, 1.0) if read.facts and rows else None
            right = _would_be_right(result, Finding(ask, facts, read.steps), view)
            yield yes_or_no(read.features, right)


def _would_be_right(result: Result, finding: Finding, view: View) -> bool:
    """With several things asked, one finding has only to bring its share."""
    case, decision = result.case, result.turn.decision
    if not case.answerable or not finding.answered:
        return False
    reply = replies.answer([finding], view)
    several = case.kind == "mixed" or bool(decision and len(decision.asks) > 1)
    return case.keys_in(reply.response) > 0 if several else case.is_right(reply)


def _quotes_sentences(case: Case) -> bool:
    return case.answerable and case.kind not in ("table", "mixed", "procedure")


def _evidence(result: Result, passages: Sequence[Passage]) -> list[bool]:
    case = result.case
    return [
        case.source in (None, passage.source.name) and case.is_evidence(passage.sentence.text)
        for passage in passages
    ]


def _view(assistant: Assistant) -> View:
    return assistant.view(COMMAND_LINE, assistant.site.today())
