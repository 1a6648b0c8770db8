import json
from dataclasses import asdict, replace

import pytest

from appliance.access.principal import COMMAND_LINE
from appliance.answering.excerpts import Excerpts
from appliance.answering.writing.evidence import borderline, with_choice
from appliance.answering.writing.qualification import Qualification, Verdict, qualified_jobs, store
from appliance.answering.writing.rewriting import rewritable
from appliance.errors import ApplianceError, UnavailableError
from appliance.settings.domains import DomainSettings
from appliance.turn.assistant import Assistant
from tests.answering.writing.scripted import borderline_gate, on_one_policy, scripted

KEPT = "¿Cuántos años se conservan los expedientes de aclaración?"
BOTH = frozenset({"evidence", "rewriting"})


def plainer(text):
    return text.replace("siete", "7").replace("a partir del", "desde el")


def broken(_):
    raise UnavailableError("The language model stopped.")


def calls(turn):
    return [call for call in turn.trace.model_calls if call["job"] != "route"]


@pytest.fixture(scope="module")
def assistant(tmp_path_factory, models):
    return on_one_policy(tmp_path_factory.mktemp("policy"), models)


@pytest.fixture
def qualified(assistant, models):
    def make(*jobs, calibration=None, **script):
        made = Assistant(assistant.site, scripted(models, **script), calibration)
        made.jobs = frozenset(jobs)
        return made

    return make


def test_by_default_the_model_has_no_part_in_an_answer(assistant, models, talk):
    plain = Assistant(assistant.site, scripted(models))
    plain.calibration = borderline_gate(assistant)
    assert talk(plain, KEPT).reply.outcome == "answer"
    assert plain.models.prompts == []


def test_a_checked_rewriting_is_shown_over_verbatim_sources(assistant, qualified, talk):
    quoted = talk(assistant, KEPT).reply
    writing = qualified("rewriting", write=plainer)
    writing.domains = {quoted.domain: DomainSettings(instructions="Use dígitos.")}
    turn = talk(writing, KEPT)
    assert "se conservan durante 7 años desde el dictamen." in turn.reply.response
    assert turn.reply.response.startswith("Según la Política")
    assert "Redacción simplificada" in turn.reply.response
    assert turn.reply.sources == quoted.sources
    assert [(call["job"], call["accepted"]) for call in calls(turn)] == [("rewriting", True)]
    assert "Use dígitos." in writing.models.prompts[0]


def test_one_failed_check_returns_the_quoted_reply(assistant, qualified, talk):
    turn = talk(qualified("rewriting", write=lambda text: text.replace("siete", "once")), KEPT)
    assert turn.reply == talk(assistant, KEPT).reply
    assert [(call["accepted"], call["check"]) for call in calls(turn)] == [(False, "figures")]
    assert "once años" not in json.dumps(asdict(turn.trace), ensure_ascii=False)


def test_a_model_that_fails_leaves_the_default_answer(assistant, qualified, talk):
    gate = borderline_gate(assistant)
    turn = talk(qualified(*BOTH, calibration=gate, write=broken, pick=broken), KEPT)
    assert turn.reply == talk(qualified(calibration=gate), KEPT).reply
    assert [call["job"] for call in calls(turn) if call["error"]] == ["evidence", "rewriting"]
    assert turn.trace.degraded


def test_under_the_floor_the_model_is_asked_nothing(assistant, qualified, talk):
    gate = assistant.calibration.model_copy(update={"gate": {"bias": 0.8}})
    eager = qualified(*BOTH, calibration=gate, write=plainer, pick=lambda _: "1")
    turn = talk(eager, KEPT)
    assert turn.findings[0].probability == pytest.approx(0.69, abs=0.001)
    assert (turn.reply.sources, eager.models.prompts) == ((), [])


def test_a_settled_turn_is_not_put_to_the_model(assistant, qualified, talk):
    gate = assistant.calibration.model_copy(update={"gate": {"bias": 3}})
    turn = talk(qualified("evidence", calibration=gate, pick=lambda _: "ninguna"), KEPT)
    assert (turn.reply.outcome, calls(turn)) == ("answer", [])


def test_a_veto_leaves_no_answer_and_nothing_to_write(assistant, qualified, talk):
    gate = borderline_gate(assistant)
    turn = talk(qualified(*BOTH, calibration=gate, write=plainer, pick=lambda _: "ninguna"), KEPT)
    assert (turn.reply.outcome, turn.reply.sources) == ("no_information", ())
    assert [call["job"] for call in calls(turn)] == ["evidence"]


def test_the_sentence_picked_comes_first_at_the_gates_own_score(assistant, qualified, talk):
    gate = borderline_gate(assistant)
    default = talk(qualified(calibration=gate), KEPT)
    picked = talk(qualified("evidence", calibration=gate, pick=lambda _: "2"), KEPT).reply
    second = default.findings[0].judgement.candidates[1].passage
    assert picked.sources[0].content == second.sentence.text != default.reply.sources[0].content
    assert picked.sources[0].score == default.reply.sources[0].score


def test_a_pick_that_another_document_contradicts_is_ignored(assistant, talk, make_site, models):
    site = make_site(
        {
            "corpus/a.md": "# Chequeras\n\nLa chequera se entrega en 5 días hábiles.",
            "corpus/b.md": "# Entregas\n\nLa chequera se entrega en 9 días hábiles.",
        }
    )
    made = Assistant(site, models, borderline_gate(assistant))
    (finding,) = talk(made, "¿En cuántos días se entrega la chequera?").findings
    assert finding.conflict and not borderline(finding)
    excerpts = Excerpts(made.view(COMMAND_LINE, site.today()), made.vocabulary)
    assert with_choice(finding, "2", excerpts) is finding


def test_the_real_model_picks_only_among_the_ids_shown(assistant, models, talk):
    real = Assistant(assistant.site, models, borderline_gate(assistant))
    real.jobs = frozenset({"evidence"})
    (call,) = calls(talk(real, KEPT))
    odds = call["probabilities"]["oracion"]
    assert {"1", "2", "ninguna"} <= odds.keys() <= {"1", "2", "3", "4", "ninguna"}
    assert sum(odds.values()) == pytest.approx(1)


def test_conflicts_and_steps_are_never_rewritten(assistant, talk):
    (finding,) = talk(assistant, KEPT).findings
    assert rewritable([finding])
    assert not rewritable([replace(finding, rivals={0: 0.8})])
    steps = talk(assistant, "¿Cuáles son los pasos del procedimiento de aclaración?")
    assert steps.reply.outcome == "answer"
    assert not rewritable(steps.findings)


def test_a_qualification_holds_only_for_the_models_measured(sample_site, models):
    yes, no = (Verdict(qualified=flag, reason="") for flag in (True, False))
    verdicts = {"evidence": no, "rewriting": yes}
    path = store(sample_site, Qualification(checksums=models.checksums, verdicts=verdicts))
    assistant = Assistant(sample_site, models)
    assert assistant.jobs == {"rewriting"}
    assert not Assistant(sample_site, models, assistant.calibration).jobs
    for role in models.checksums:
        assert not qualified_jobs(sample_site, models.checksums | {role: "other"})
    path.write_text("{")
    with pytest.raises(ApplianceError, match="damaged"):
        qualified_jobs(sample_site, models.checksums)
