import json
from dataclasses import replace

import pytest
from click.testing import CliRunner
from lxml import html

from appliance.cli.main import main
from appliance.evaluation.cases import Case
from appliance.evaluation.figures import figures
from appliance.evaluation.report import as_json, as_text, evaluate
from appliance.evaluation.report_page import as_html
from appliance.evaluation.runs import play
from appliance.turn.assistant import Assistant

KEPT = "¿Cuántos años se conservan los expedientes de aclaración?"
MARKUP = '<script>alert("x")</script>'


def case(name, text, kind="detail", outcome="answer", **more):
    return Case(id=name, kind=kind, turns=[text], outcomes=[outcome], **more)


def near_miss(name, text):
    return case(name, text, "unanswerable", "no_information")


# The labels of the second and third are false on purpose, so that they fail on any model.
LABELLED = [
    case("right", KEPT, contains=[["siete años"]]),
    case(MARKUP, KEPT, contains=[[MARKUP]]),
    near_miss("false", KEPT),
    case("hello", "Buenos días", "greeting", "greeting"),
]
VARIED = [
    LABELLED[0],
    case("table", "¿Qué área es responsable de las aclaraciones?", "table"),
    case("loose", "aclaracion fuera de plazo se puede", contains=[["hospitalización"]]),
    near_miss("fax", "¿Cuál es el número de fax de la Mesa de Aclaraciones?"),
    near_miss("fee", "¿Cuánto cuesta la reposición de una tarjeta bloqueada por una aclaración?"),
    near_miss("staff", "¿Cuántos analistas tiene la Mesa de Aclaraciones?"),
]


@pytest.fixture(scope="module")
def report(assistant):
    return evaluate(assistant, LABELLED)


@pytest.fixture
def run(indexed_sample, tmp_path):
    def invoke(cases, *options):
        path = tmp_path / "cases.jsonl"
        path.write_text("\n".join(each.model_dump_json() for each in cases), encoding="utf-8")
        site = ["--site", str(indexed_sample.root)]
        return CliRunner().invoke(main, [*site, "eval", str(path), *map(str, options)])

    return invoke


def test_json_has_plain_fractions_with_their_detail(report):
    shown = json.loads(json.dumps(as_json(report)))
    assert (shown["right"], shown["wrong"], shown["false_answers"]) == (0.5, 0.5, 1.0)
    assert shown["detail"]["right"] == {
        "value": 0.5, "count": 1, "total": 2, "interval": [0.0945, 0.9055]
    }  # fmt: skip
    passed = {kind: row["passed"]["count"] for kind, row in shown["kinds"].items()}
    assert passed == {"detail": 1, "greeting": 1, "unanswerable": 0}


def test_failing_cases_come_with_a_reason_and_a_trace(report):
    wrong, false = as_json(report)["failures"]
    assert wrong["why"] == "the reply lacks 1 of 1 expected texts"
    assert false["why"] == "the outcome is answer, not no_information"
    assert any("siete años" in each["text"] for each in false["trace"]["candidates"])
    assert as_text(report).endswith(f"Failing: {MARKUP}, false")
    assert "siete años" not in as_text(report)


def test_latency_and_model_calls_are_those_of_the_judged_turns(report):
    def timed(milliseconds, **trace):
        first = report.results[0]
        plain = replace(first.turn.trace, **{"model_calls": [], "degraded": False, **trace})
        return replace(first, milliseconds=milliseconds, turn=replace(first.turn, trace=plain))

    results = [
        timed(10),
        timed(20),
        timed(30),
        timed(40, degraded=True, model_calls=[{"error": "late"}]),
    ]
    shown = as_json(replace(report, results=[*results, timed(140, model_calls=[{"job": "route"}])]))
    assert shown["latency_ms"] == {"median": 30, "p95": 120}
    assert (shown["model_called"], shown["degraded"]) == (0.4, 1)


def test_the_curve_agrees_with_really_playing_at_another_floor(assistant):
    report = evaluate(assistant, VARIED)
    assert assistant.floor == report.floor == 0.7
    assert report.curve[0.7] == report.overall
    assert report.curve[0.05] != report.curve[0.98]
    other = Assistant(assistant.site, assistant.models)
    other.floor = 0.05
    assert report.curve[0.05] == figures([play(other, each) for each in VARIED])


def test_the_page_is_self_contained_and_escaped(report):
    page = html.fromstring(as_html(report, MARKUP))
    assert not page.xpath("//script | //link | //*[@src or @href]")
    assert page.xpath("//summary/strong/text()") == [MARKUP, "false"]
    assert len(page.xpath("//polyline/@points")[0].split()) == len(report.curve)
    assert page.xpath("//g[@class='served']/text/text()") == ["served floor 0.70"]
    assert page.xpath("//g[@class='served']/@transform") == ["translate(604.0 175.0)"]


def test_a_missed_floor_exits_1_after_the_report_is_written(run, tmp_path):
    page = tmp_path / "report.html"
    result = run(LABELLED[:2], "--json", "--html", page, "--min-right", 0.6, "--max-wrong", 0.5)
    assert result.exit_code == 1
    assert "not met: right is under 60%." in result.stderr
    assert json.loads(result.stdout)["right"] == 0.5
    assert "The curve needs both" in page.read_text(encoding="utf-8")


def test_floors_that_are_met_exit_0(run):
    result = run(LABELLED[:1], "--min-right", 1, "--max-wrong", 0)
    assert result.exit_code == 0
    assert "100.0% (1/1" in result.stdout


def test_requests_that_cannot_work_are_refused_before_any_case_is_played(run, tmp_path):
    for options, cause in [
        (("--max-false", 0.05), "No case is of kind 'unanswerable'"),
        (("--max-wrong", 0.05), "No case is answerable"),
        (("--min-right", 85), "not in the range"),
        (("--html", tmp_path / "none" / "r.html"), "There is no folder"),
        (("--html", tmp_path / "cases.jsonl"), "names the case file"),
    ]:
        result = run(LABELLED[3:], *options)
        assert result.exit_code and cause in result.stderr and not result.stdout
