"""Scores the installed models on held-out sets, each figure beside its target.

    python -m benchmarks.quality [SET ...] [--data FOLDER] [--keep FOLDER]

It prints totals only: the failures of these sets are not to be read.
"""

import argparse
import statistics
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from appliance.evaluation.figures import Rate, calibration_error, figures
from appliance.evaluation.runs import Result, play
from appliance.indexing.run import index
from appliance.inference.installed import Models
from appliance.settings.site import load_site
from appliance.turn.assistant import Assistant
from benchmarks.quality_sets import HERE, SETS

TARGETS = {
    "second_bank": "right >= 85%, wrong <= 5%, false answers <= 5%, followup >= 80%",
    "regulations": "right >= 75%, wrong <= 8%, false answers <= 8%",
    "xquad": "right >= 82%, false answers <= 5%",
    "massive": "false answers <= 1%",
    "minds": "routed right >= 97%",
}


def stated(results: list[Result], assistant: Assistant) -> list[tuple[float, bool]]:
    """Each routing decision that a case can judge: its confidence, and whether it was right."""
    snapshot = assistant.shelf.current()
    judged = []
    for result in results:
        case, decision = result.case, result.turn.decision
        sources = {key for key, source in snapshot.sources.items() if source.name == case.source}
        right = {key for key, domain in snapshot.domains.items() if domain.documents & sources}
        if case.domain or case.kind == "out_of_scope":
            right = {case.domain}
        if right and len(snapshot.domains) > 1:
            routed = decision.domain if decision else result.turn.reply.domain
            judged.append((result.turn.reply.confidence, routed in right))
    return judged


def report(results: list[Result]) -> None:
    kinds = defaultdict(list)
    for result in results:
        kinds[result.case.kind].append(result)
    times = statistics.quantiles([result.milliseconds for result in results], n=20)
    called = Rate.of(result.turn.trace.decision["model_called"] for result in results)
    print(f"  {figures(results)}")
    for kind, some in kinds.items():
        wrong = sum(result.answered and not result.right for result in some)
        print(f"  {kind}: {Rate.of(result.right for result in some)}, {wrong} answered amiss")
    print(f"  median {times[9]:.0f} ms, 95th percentile {times[18]:.0f} ms, model called {called}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["sample", "second_bank"], help=", ".join(SETS))
    parser.add_argument("--data", type=Path, default=Path(), help="the folder of public data")
    parser.add_argument("--keep", type=Path, help="keep the indexed sites here")
    parser.add_argument("--tuning-half", action="store_true", help="of a public set")
    options = parser.parse_args()
    decisions, scores = [], []
    with closing(Models(load_site(HERE.parent))) as models, tempfile.TemporaryDirectory() as tmp:
        models.warm_up()
        for name in options.sets:
            root = (options.keep or Path(tmp)) / name
            cases = SETS[name](root, options.data, 0 if options.tuning_half else 1)
            site = load_site(root)
            index(site, models)
            assistant = Assistant(site, models)
            results = [play(assistant, case) for case in cases]
            print(f"{name} (target: {TARGETS.get(name, 'none')})")
            report(results)
            if routed := stated(results, assistant):
                print(f"  routed right {Rate.of(right for _, right in routed)}", flush=True)
            decisions += routed
            scores += [(r.turn.reply.sources[0].score, r.right) for r in results if r.answered]
    for what, pairs in (("routing confidence", decisions), ("an answer's score", scores)):
        error = calibration_error(pairs)
        print(f"Calibration error of {what}: {error:.3f} over {len(pairs)} (target: <= 0.05)")


if __name__ == "__main__":
    main()
