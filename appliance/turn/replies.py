"""The reply for each way that a turn can end."""

from collections.abc import Sequence

from appliance.answering import wording
from appliance.answering.specialist import Finding
from appliance.answering.wording import say
from appliance.knowledge.passages import IMPLICIT_DOMAIN
from appliance.knowledge.view import View
from appliance.routing.desk import Decision
from appliance.spanish.sayings import numbered
from appliance.turn.citations import citations, related
from appliance.turn.reply import Reply, Tool

_MOST_OPTIONS = 8


def greeting(decision: Decision, view: View) -> Reply:
    text = say(decision.message.courtesy or "greeting", subjects=wording.subjects(view))
    return Reply(text, "greeting")


def out_of_scope(view: View) -> Reply:
    return Reply(say("out_of_scope", subjects=wording.subjects(view)), "out_of_scope")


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
