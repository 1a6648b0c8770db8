import math
import random

import pytest

from appliance.errors import ApplianceError
from appliance.evaluation.cases import Case, read_cases
from appliance.evaluation.figures import Rate, calibration_error
from appliance.evaluation.fitting import fit, yes_or_no
from appliance.turn.reply import Citation, Reply

CASE = Case(
    id="a",
    turns=("?",),
    outcomes=("answer",),
    source="ley",
    contains=(("noventa días", "90 días"), ("corte",)),
    max_chars=40,
)


@pytest.mark.parametrize(
    ("text", "source", "right"),
    [
        ("NOVENTA  DIAS desde el corte", "ley", True),
        ("190 días desde el corte", "ley", False),
        ("90 días", "ley", False),
        ("90 días desde el corte", "otra", False),
        ("90 días desde el corte" + "." * 30, "ley", False),
    ],
)
def test_an_answer_needs_every_key_its_source_and_brevity(text, source, right):
    reply = Reply(text, "answer", sources=(Citation(source, text, 1, "", ""),))
    assert CASE.is_right(reply) is right


def test_a_bad_case_is_named_by_its_line(tmp_path):
    path = tmp_path / "cases.jsonl"
    path.write_text('\ufeff{"id": "a", "turns": ["x"], "outcomes": ["answer"]}\r\n\r\n{"id": "b"}')
    with pytest.raises(ApplianceError, match="line 3: 'turns'"):
        read_cases(path)


def test_intervals_and_calibration_error():
    assert Rate(8, 10).interval == pytest.approx((0.490, 0.943), abs=0.001)
    assert calibration_error([(0.75, True)] * 3 + [(0.75, False)]) == 0
    assert calibration_error([(0.9, True), (0.9, False)]) == pytest.approx(0.4)


@pytest.mark.parametrize("spread", [1, 0.05])
def test_a_fit_recovers_the_true_weight_whatever_the_features_range(spread):
    generator = random.Random(0)
    values = [generator.uniform(-1, 1) for _ in range(3000)]
    observations = [
        yes_or_no({"x": spread * x}, generator.random() < 1 / (1 + math.exp(-3 * x)))
        for x in values
    ]
    assert fit(observations, {}, 0.5)["x"] * spread == pytest.approx(3, rel=0.1)
