import pytest

from appliance.errors import ApplianceError
from appliance.routing.policy import Signals, choose
from appliance.settings.domains import DomainSettings, load_domains

START = {"request": 1.0, "procedures": 1}


@pytest.mark.parametrize(
    ("signals", "action"),
    [
        ({"confidence": 0.75}, "answer"),
        (START | {"confidence": 0.75}, "answer"),
        (START | {"confidence": 0.85}, "start"),
        (START | {"confidence": 0.9, "start_threshold": 0.95}, "answer"),
        (START | {"tentative": True, "start_threshold": 0.1}, "answer"),
        (START | {"procedures": 2}, "menu"),
        (START | {"procedures": 0}, "answer"),
        (START | {"menu_only": True}, "menu"),
        (START | {"allowed": ("answer", "handoff")}, "answer"),
        ({"allowed": ("start", "handoff"), "procedures": 1}, "menu"),
        ({"allowed": ("handoff",)}, "handoff"),
        ({"allowed": ("answer",), "wants_person": True}, "answer"),
        ({"allowed": ("answer",), "wants_person": True, "confidence": 0.4}, "handoff"),
    ],
)
def test_the_action_follows_thresholds_and_what_the_domain_allows(signals, action):
    assert choose(Signals(domain="pagos", **signals)).action == action


def test_a_corrected_action_keeps_its_topic_and_says_so():
    reason = choose(Signals(domain="pagos", allowed=("answer",), **START)).reason
    assert "«pagos»" in reason and "se corrigió a «answer»" in reason


@pytest.mark.parametrize(
    ("allowed", "expected"), [(("answer", "handoff"), True), (("answer",), False)]
)
def test_doubt_goes_to_a_person_where_the_domain_has_one(allowed, expected):
    assert (
        choose(Signals(domain="pagos", confidence=0.6, allowed=allowed)).hand_off_on_miss
        is expected
    )


def test_starting_needs_more_confidence_than_asking():
    assert (DomainSettings().threshold, DomainSettings().to_start) == (0.7, 0.85)
    assert DomainSettings(threshold=0.9).to_start == 0.95


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("start_threshold = 0.5", "below threshold"),
        ('kind = "informative"\nactions = ["start"]', "cannot have the action 'start'"),
    ],
)
def test_a_contradictory_domain_is_refused(tmp_path, text, problem):
    (tmp_path / "domains").mkdir()
    (tmp_path / "domains/pagos.toml").write_text(text)
    with pytest.raises(ApplianceError, match=rf"pagos\.toml.*{problem}"):
        load_domains(tmp_path)
