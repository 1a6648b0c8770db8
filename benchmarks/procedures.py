"""How long a procedure step takes, and how well unseen messages start one and are routed."""

import argparse
import json
import shutil
import statistics
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from appliance.access.principal import Principal
from appliance.indexing.run import index
from appliance.inference.installed import Models
from appliance.records.database import Records
from appliance.settings.site import load_site
from appliance.turn.assistant import Assistant
from appliance.turn.commit import converse
from appliance.turn.pipeline import State, decide, route_alone

ROOT = Path(__file__).parent.parent
TELLER = Principal("token:1", "caja1")
SCRIPT = (
    "quiero levantar una aclaración", "1", "bastante", "mil quinientos", "ayer",
    "4111 1111 1111 1111", "no", "el monto es 2,000", "sí",
)  # fmt: skip


def indexed_copy(source: Path, target: Path, models: Models) -> Assistant:
    for folder in ("config", "corpus"):
        shutil.copytree(source / folder, target / folder)
    site = load_site(target)
    index(site, models)
    return Assistant(site, models)


def time_steps(assistant: Assistant, rounds: int) -> None:
    """Each step is a whole turn, from loading the conversation to its durable commit."""
    milliseconds = []
    with closing(Records(assistant.site.data)) as records:
        for number in range(rounds):
            for place, message in enumerate(SCRIPT):
                start = time.perf_counter()
                reply = converse(assistant, records, TELLER, f"c{number}", message, f"m{place}")
                milliseconds.append(1000 * (time.perf_counter() - start))
            if reply.case is None:
                raise SystemExit(f"The script made no case: {reply.response}")
    median, slow = statistics.median(milliseconds), statistics.quantiles(milliseconds, n=20)[-1]
    print(f"procedure step, median of {len(milliseconds)}: {median:.1f} ms (target: at most 20)")
    print(f"procedure step, 95th percentile: {slow:.1f} ms")


def read_messages(path: str) -> list[dict]:
    return [json.loads(line) for line in (ROOT / path).read_text(encoding="utf-8").splitlines()]


def score_starts(assistant: Assistant) -> None:
    requests, others = Counter(), Counter()
    for case in read_messages("benchmarks/cases/starts.jsonl"):
        turn = decide(assistant, TELLER, case["text"], State(), assistant.site.today())
        run, wanted = turn.state.run, assistant.flows.get(case["procedure"])
        if not wanted:
            others["started" if run else "not started"] += 1
        elif run:
            requests["started" if run.flow == wanted.id else "another started"] += 1
        else:
            requests["offered" if wanted.name in turn.reply.options else "missed"] += 1
    print(f"{requests.total()} requests to start: {dict(requests)}")
    print(f"{others.total()} other messages: {dict(others)}")


def score_routing(assistant: Assistant) -> None:
    cases = read_messages("examples/town_hall/unseen.jsonl")
    routed = [route_alone(assistant, TELLER, case["text"])["domain"] for case in cases]
    right = sum(domain == case["domain"] for domain, case in zip(routed, cases, strict=True))
    share = f"{right}/{len(cases)} = {right / len(cases):.1%}"
    print(f"town hall, routed right: {share} (target: at least 90%)")
    print(f"town hall, judged out of scope: {routed.count(None)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=50, help="procedures to run")
    rounds = parser.parse_args().rounds
    with closing(Models(load_site(ROOT))) as models, tempfile.TemporaryDirectory() as folder:
        bank = indexed_copy(ROOT, Path(folder, "bank"), models)
        time_steps(bank, rounds)
        score_starts(bank)
        score_routing(indexed_copy(ROOT / "examples/town_hall", Path(folder, "town"), models))


if __name__ == "__main__":
    main()
