"""The reply for each way that a turn can end."""

from collections.abc import Sequence

from appliance.answering import wording
from appliance.answering.findings import Finding
from appliance.answering.wording import say
from appliance.knowledge.passages import IMPLICIT_DOMAIN
from appliance.knowledge.view import View
from appliance.records.conversations import folders_of
from appliance.routing.desk import Decision
from appliance.spanish.sayings import numbered
from appliance.turn import scene
from appliance.turn.citations import citations, related
from appliance.turn.reply import Outcome, Reply, Tool

_MOST_OPTIONS = 8
# A long title is listed shortened, but never to less than this.
_TITLE_START = 50


def greeting(decision: Decision, view: View) -> Reply:
    if decision.message.courtesy == "thanks":
        return Reply(say("thanks"), "greeting")
    return _with_subjects("greeting", view)


def out_of_scope(view: View) -> Reply:
    return _with_subjects("out_of_scope", view)


def clarify(decision: Decision, view: View) -> Reply:
    domains = view.snapshot.domains
    likeliest = [*decision.route.domains][:_MOST_OPTIONS] if decision.route else []
    options = tuple(
        d.name for d in domains.values() if d.id in likeliest and d.id != IMPLICIT_DOMAIN
    )
    question = say("which_process" if options else "which_subject")
    return Reply("\n".join([question, *numbered(options)]), "clarify", options=options)


def no_information(findings: Sequence[Finding]) -> Reply:
    return Reply(say("no_information"), "no_information", "specialist", related=related(findings))


def answer(findings: Sequence[Finding], view: View) -> Reply:
    table, passages = any(f.facts for f in findings), any(f.passages for f in findings)
    tool: Tool = "hybrid" if table and passages else "sql" if table else "rag"
    return Reply(
        wording.answer(findings, view), "answer", "specialist", tool, citations(findings, view)
    )


def _with_subjects(outcome: Outcome, view: View) -> Reply:
    """Whoever reads the stored reply may be allowed fewer folders than whoever got it."""
    if not (subjects := wording.subjects(view)):
        return Reply(scene.say("no_subjects"), outcome)
    named = (s.path for s in view.sources.values() if s.title[:_TITLE_START] in subjects)
    return Reply(say(outcome, subjects=subjects), outcome, titles_from=folders_of(named))
