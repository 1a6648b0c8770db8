"""What each lever is worth, on the second bank's single questions and near misses.

Each row takes one lever away and gives the share answered right at the floor that lets through
5% of near misses, so that no row needs a fit of its own. Then it lets the language model choose
the evidence, and compares the ways to route.
"""

import argparse
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from unittest.mock import patch

from appliance.access.principal import COMMAND_LINE
from appliance.evaluation import lessons
from appliance.evaluation.calibrate import RememberingModels
from appliance.evaluation.cases import Case
from appliance.evaluation.figures import Rate, figures
from appliance.evaluation.packaged_sites import prior
from appliance.evaluation.qualify import Trial
from appliance.evaluation.report_curve import with_findings
from appliance.evaluation.runs import play
from appliance.indexing.run import index
from appliance.routing import opinion
from appliance.routing.context import Topic
from appliance.settings.calibration import find_calibration, logit, read_calibration
from appliance.settings.site import load_site
from appliance.spanish.vocabulary import Phrases
from appliance.stopwatch import Stopwatch
from appliance.turn.assistant import Assistant
from benchmarks.quality_sets import HERE, second_bank

WITHOUT = {
    "nothing": lambda _: [],
    "the kind of value asked for": lambda _: [patch("appliance.knowledge.search.KINDS", set())],
    "synonyms": lambda assistant: [patch.object(assistant.vocabulary, "colloquial", Phrases([]))],
    "abbreviations and spelling": lambda _: [
        patch("appliance.spanish.spelling.Speller.rewrite", lambda _, text, __: text)
    ],
    "telling the story from the question": lambda _: [
        patch("appliance.spanish.message._story_and_asks", lambda text, _: ("", [text]))
    ],
}


def right_at_five_percent(assistant: Assistant, cases: list[Case], weights: dict) -> Rate:
    scores = {}
    for case in cases:
        for seen in lessons.gate(play(assistant, case), assistant):
            judged = (logit(weights, seen.alternatives[0]), seen.right[0])
            scores[case] = max(judged, scores.get(case, judged))
    absent = (float("-inf"), False)
    misses = sorted((scores.get(c, absent)[0] for c in cases if not c.answerable), reverse=True)
    floor = misses[len(misses) // 20]
    answerable = (scores.get(case, absent) for case in cases if case.answerable)
    return Rate.of(right and score > floor for score, right in answerable)


def compare_evidence(assistant: Assistant, cases: list[Case]) -> None:
    """At the served floor, since the model may only pick or refuse, and gives no score."""
    trials = [Trial(assistant, play(assistant, case)) for case in cases]
    chosen = [
        with_findings(trial.result, writer.choose(trial.result.turn.findings), writer.excerpts.view)
        for trial in trials
        for writer in [trial.writer("evidence")]
    ]
    print(f"The gate alone: {figures([trial.result for trial in trials])}")
    borderline = sum(trial.borderline for trial in trials)
    print(f"The language model choosing on {borderline} borderline cases: {figures(chosen)}")


def compare_routing(assistant: Assistant, cases: list[Case]) -> None:
    desk, view = assistant.open_desk(COMMAND_LINE, assistant.site.today())
    domains, model = view.snapshot.domains, assistant.models.language_model
    right = {"the model alone": [], "the evidence alone": [], "both": []}
    for case in cases:
        text = case.turns[0]
        sources = {key for key, source in view.sources.items() if source.name == case.source}
        alone = opinion.ask_model(model, text, domains, [*domains], [opinion.ASK], ["MIXTA"], [])
        routed = (desk.route(text, Topic(), view, Stopwatch(), both) for both in (False, True))
        for way, key in zip(
            right, [alone.values["dominio"], *(r.domain for r in routed)], strict=True
        ):
            right[way].append(bool(key and domains[key].documents & sources))
    for way, outcomes in right.items():
        print(f"Routed right by {way}: {Rate.of(outcomes)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--brief", action="store_true", help="only the rows with every lever")
    brief = parser.parse_args().brief
    with (
        closing(RememberingModels(load_site(HERE.parent))) as models,
        tempfile.TemporaryDirectory() as tmp,
    ):
        cases = second_bank(Path(tmp), Path(), 0)
        cases = [case for case in cases if case.kind in ("detail", "unanswerable")]
        site = load_site(Path(tmp))
        index(site, models)
        path = find_calibration(site, models.checksums)
        calibration = read_calibration(path) if path else prior()
        assistant = Assistant(site, models, calibration)
        if models.reranker:
            alone = right_at_five_percent(assistant, cases, {"reranker_best": 1.0})
            print(f"The reranker's score alone: {alone}")
        for lever, patches in list(WITHOUT.items())[: 1 if brief else None]:
            with ExitStack() as stack:
                for each in patches(assistant):
                    stack.enter_context(each)
                rate = right_at_five_percent(assistant, cases, calibration.gate)
            print(f"Without {lever}: {rate}", flush=True)
        if not brief:
            compare_evidence(assistant, cases)
            compare_routing(assistant, [case for case in cases if case.source])


if __name__ == "__main__":
    main()
