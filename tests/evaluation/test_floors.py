"""Floors just under the measured figures, on a bank that nothing was tuned on."""

from appliance.evaluation.figures import figures
from appliance.evaluation.runs import play
from appliance.indexing.run import index
from appliance.settings.site import load_site
from appliance.turn.assistant import Assistant
from benchmarks.quality_sets import second_bank


def test_the_second_bank_keeps_its_figures(tmp_path, models):
    cases = second_bank(tmp_path, tmp_path, 0)
    site = load_site(tmp_path)
    index(site, models)
    assistant = Assistant(site, models)
    scored = figures([play(assistant, case) for case in cases])
    assert not scored.misses(least_right=0.76, most_wrong=0.05, most_false=0.05), str(scored)
