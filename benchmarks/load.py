"""Many people at once against a real server, and then three times what it admits.

Each user sends the next message as soon as a reply comes, so the rate is the most that the server
can give, and the waits are the worst. The users share its cores.
"""

import argparse
import random
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from appliance.evaluation.cases import read_cases
from appliance.settings.site import load_site
from benchmarks.procedures import SCRIPT
from benchmarks.quality_sets import HERE
from benchmarks.served import (
    GREETINGS,
    Bank,
    Server,
    Timed,
    indexed_bank,
    serving,
    share,
    since,
    spread,
)

CASES_A_PROCEDURE = 80
CASES_A_GREETING = 15


def measure_mix(server: Server, bank: Bank, users: int, count: int) -> None:
    """The held-out cases as they come, with some greetings and whole procedures among them."""
    cases = [*bank.cases[:count], *GREETINGS[: count // CASES_A_GREETING]]
    conversations = [case.turns for case in cases] + [SCRIPT] * (1 + count // CASES_A_PROCEDURE)
    random.Random(0).shuffle(conversations)
    start = time.perf_counter()
    with ThreadPoolExecutor(users) as people:
        played = list(people.map(server.converse, conversations))
    seconds = time.perf_counter() - start
    turns = [turn for conversation in played for turn in conversation]
    outcomes = Counter(turn.reply.outcome for turn in turns if turn.reply)
    errors = Counter(turn.status for turn in turns if turn.reply is None)
    last = {said: heard[-1].reply for said, heard in zip(conversations, played, strict=True)}
    right = share(
        bool(last[case.turns]) and case.is_right(last[case.turns])
        for case in cases
        if case.answerable
    )
    print(
        f"{users} users: {outcomes.total() / seconds:.1f} turns a second, {errors.total()} errors "
        f"{dict(errors) or ''}(target for 32 users: at least 8, and no error)"
    )
    print(f"  waits: {spread([turn.milliseconds for turn in turns])}")
    print(f"  outcomes: {dict(outcomes.most_common())}; right {right}")
    print(f"  memory of all serving processes afterwards: {server.memory()} (target: at most 0.9)")


def measure_burst(server: Server, questions: list[str]) -> None:
    together = threading.Barrier(len(questions) + 1)

    def ask(question: str) -> Timed:
        together.wait()
        return server.say(question)

    health = []
    with ThreadPoolExecutor(len(questions)) as people:
        calls = [people.submit(ask, question) for question in questions]
        together.wait()
        while not all(call.done() for call in calls):
            start = time.perf_counter()
            server.client.get("/health").raise_for_status()
            health.append(since(start))
            time.sleep(0.1)
    turns = [call.result() for call in calls]
    statuses = dict(Counter(turn.status for turn in turns))
    print(f"{len(turns)} messages at once, statuses: {statuses} (target: only 200 and 503)")
    print(f"  refusals: {spread([turn.milliseconds for turn in turns if turn.status == 503])}")
    print(f"  /health meanwhile: {spread(health)}")
    print(f"  memory afterwards: {server.memory()} (target: flat)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=32)
    parser.add_argument("--cases", type=int, default=240)
    parser.add_argument("--bursts", type=int, choices=range(3), default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bank = indexed_bank("sample", Path(folder))
        settings = load_site(bank.root).settings.server
        size = 3 * (settings.turn_workers + settings.waiting_turns)
        unasked = [case.turns[-1] for case in read_cases(HERE / "second_bank" / "cases.jsonl")]
        with serving(bank.root) as server:
            measure_mix(server, bank, options.users, options.cases)
            for burst in range(options.bursts):
                measure_burst(server, unasked[burst :: options.bursts][:size])


if __name__ == "__main__":
    main()
