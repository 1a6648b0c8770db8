import json
import shutil

import pytest
from click.testing import CliRunner

from appliance.answering.writing.qualification import Qualification, Verdict, store
from appliance.cli.main import main
from appliance.errors import UnavailableError
from appliance.evaluation import qualify as qualifying
from appliance.evaluation.cases import Case
from appliance.evaluation.qualify import Trial, judge_evidence, judge_rewriting, qualify
from appliance.evaluation.runs import play
from appliance.settings.site import load_site
from appliance.turn.assistant import Assistant
from tests.answering.writing.scripted import borderline_gate, on_one_policy, scripted

KEPT = Case(
    id="kept",
    turns=["¿Cuántos años se conservan los expedientes de aclaración?"],
    outcomes=["answer"],
    contains=[["siete años"]],
)
FREE = Case(
    id="free",
    turns=["¿La presentación de una aclaración es gratuita?"],
    outcomes=["answer"],
    contains=[["gratuita"]],
)
FAX = Case(
    id="fax",
    kind="unanswerable",
    turns=["¿Cuál es el fax para pedir la revisión del dictamen de una aclaración?"],
    outcomes=["no_information"],
)


def plainer(text):
    return text.replace("a partir del", "desde el")


def discerning(prompt):
    return "ninguna" if "fax" in prompt else "1"


@pytest.fixture(scope="module")
def assistant(tmp_path_factory, models):
    return on_one_policy(tmp_path_factory.mktemp("policy"), models)


@pytest.fixture
def own_site(assistant, tmp_path):
    return load_site(shutil.copytree(assistant.site.root, tmp_path / "site"))


@pytest.fixture(scope="module")
def trials(assistant, models):
    """Borderline turns, answered by default: one rightly, and one that has no answer."""
    gate = borderline_gate(assistant)
    kept, fax = (play(Assistant(assistant.site, models, gate), case) for case in (KEPT, FAX))

    def make(right, false=0, **script):
        judged = Assistant(assistant.site, scripted(models, **script), gate)
        return [Trial(judged, result) for result in [fax] * false + [kept] * right]

    return make


def test_choosing_evidence_qualifies_by_mending_beyond_chance(trials):
    verdict = judge_evidence(trials(15, 5, pick=discerning))
    assert verdict.qualified
    assert "mended 5 and spoilt 0" in verdict.reason
    assert not judge_evidence(trials(16, 4, pick=discerning)).qualified
    assert not judge_evidence(trials(10, 10, pick=lambda _: "1")).qualified


def test_a_model_that_vetoes_everything_does_not_qualify(trials):
    verdict = judge_evidence(trials(2, 18, pick=lambda _: "ninguna"))
    assert not verdict.qualified
    assert "fewer answers are right" in verdict.reason


def test_rewriting_qualifies_when_it_is_faithful_and_shorter(trials):
    assert judge_rewriting(trials(20, write=plainer)).qualified


@pytest.mark.parametrize(
    ("write", "reason", "calls"),
    [
        (lambda text: text.replace("siete", "ocho"), "refused 3 (figures 3)", 3),
        (lambda text: text, "0 were shorter", 11),
        (lambda text: text.replace("siete", "7"), "case kept is no longer right", 1),
    ],
)
def test_rewriting_fails_as_soon_as_that_is_certain(trials, write, reason, calls):
    given = trials(20, write=write)
    verdict = judge_rewriting(given)
    assert not verdict.qualified
    assert reason in verdict.reason
    assert len(given[0].assistant.models.prompts) == calls


def test_a_few_cases_qualify_nothing(trials):
    few = trials(10, 9, write=plainer, pick=discerning)
    for verdict in (judge_evidence(few), judge_rewriting(few)):
        assert not verdict.qualified
        assert "Give more cases" in verdict.reason


def test_a_model_that_stops_gives_no_verdict(trials):
    def broken(_):
        raise UnavailableError("The language model stopped.")

    with pytest.raises(UnavailableError, match="changed nothing"):
        judge_rewriting(trials(20, write=broken))


def test_a_job_that_is_earned_is_served(own_site, models, talk):
    able = scripted(models, write=plainer, pick=discerning)
    qualify(own_site, able, [KEPT] * 20, lambda _: None)
    served = Assistant(own_site, able)
    assert served.jobs == {"rewriting"}
    assert "desde el dictamen" in talk(served, *KEPT.turns).reply.response


def test_with_no_cases_the_packaged_ones_are_played_until_enough_are_borderline(
    assistant, own_site, models, tmp_path, monkeypatch
):
    bank = tmp_path / "packaged" / "banco_uno"
    shutil.copytree(own_site.corpus, bank / "corpus")
    (bank / "cases.jsonl").write_text("\n".join([KEPT.model_dump_json()] * 9), "utf-8")
    monkeypatch.setattr(qualifying, "PACKAGED", bank.parent)
    monkeypatch.setattr(qualifying, "ENOUGH_BORDERLINE", 2)
    monkeypatch.setattr(qualifying, "load_calibration", lambda *_, own: borderline_gate(assistant))
    said = []
    assert qualify(own_site, models, None, said.append).parent == own_site.data
    assert any(line.startswith("evidence: off. Only 2 cases") for line in said)


def test_the_compact_model_fails_and_loses_any_job_it_had(own_site, models, tmp_path):
    earlier = {"rewriting": Verdict(qualified=True, reason="")}
    path = store(own_site, Qualification(checksums=models.checksums, verdicts=earlier))
    cases = tmp_path / "cases.jsonl"
    cases.write_text("\n".join(case.model_dump_json() for case in [KEPT, FREE] * 10), "utf-8")
    site = ["--site", str(own_site.root)]
    result = CliRunner().invoke(main, [*site, "models", "qualify", str(cases)])
    assert result.exit_code == 0, result.output
    assert "evidence: off" in result.stdout
    assert (
        "the checker refused 3" in json.loads(path.read_text())["verdicts"]["rewriting"]["reason"]
    )
    assert Assistant(own_site, models).jobs == frozenset()
