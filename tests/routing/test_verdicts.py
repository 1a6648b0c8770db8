import pytest

from appliance.routing.policy import Signals, choose


@pytest.mark.parametrize(
    ("signals", "action", "hands_off_on_a_miss"),
    [
        (Signals(courtesy=True), "greeting", False),
        (Signals(wants_person=True, domain="a"), "handoff", False),
        (Signals(vague=True, domain="a"), "clarify", False),
        (Signals(domain=None), "out_of_scope", False),
        (Signals(domain="a", confidence=0.7), "answer", False),
        (Signals(domain="a", confidence=0.69), "answer", True),
        (Signals(domain="a", confidence=0.4, unknown=("hipoteca",)), "answer", False),
    ],
)
def test_the_policy(signals, action, hands_off_on_a_miss):
    verdict = choose(signals)
    assert (verdict.action, verdict.hand_off_on_miss) == (action, hands_off_on_a_miss)
