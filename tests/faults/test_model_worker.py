"""The language model's process dies or hangs under a server that is answering."""

import os
import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.served import children

QUESTION = "Explícame los pasos de una aclaración"


def turn_when(teller, degraded, before=lambda: None):
    """The first reply whose trace is marked so. Every turn on the way has to be answered."""
    for _ in range(300):
        before()
        reply = teller.ask(QUESTION)
        assert reply["outcome"] == "answer"
        if teller.stored_trace(reply)["degraded"] == degraded:
            return reply
        time.sleep(0.2)
    raise AssertionError(f"No turn had degraded={degraded}.")


def degraded_turns(teller):
    metrics = teller.client.get("/metrics").raise_for_status().text
    return float(re.search(r"(?m)^appliance_degraded_turns_total (\S+)", metrics)[1])


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "hung"])
def test_turns_go_on_by_evidence_and_the_worker_returns(teller_at, sample_site, fault):
    teller = teller_at(
        sample_site, APPLIANCE_ROUTING_MODEL="always", APPLIANCE_MODELS_CHOOSE_SECONDS="2"
    )
    server = teller.served.process.pid
    healthy = turn_when(teller, degraded=False)
    (worker,), counted = children(server), degraded_turns(teller)

    def strike():
        for child in children(server):
            os.kill(child, fault)

    by_evidence = turn_when(teller, degraded=True, before=strike)
    assert by_evidence["response"] == healthy["response"]
    assert "language model" in teller.stored_trace(by_evidence)["model_calls"][0]["error"]
    assert degraded_turns(teller) == counted + 1
    with ThreadPoolExecutor(8) as callers:
        replies = list(callers.map(teller.ask, [QUESTION] * 8))
    assert {reply["response"] for reply in replies} == {healthy["response"]}
    assert teller.client.get("/health").json() == {"status": "ok"}

    recovered = turn_when(teller, degraded=False)
    assert teller.stored_trace(recovered)["model_calls"][0]["output"]
    (replacement,) = children(server)
    assert replacement != worker
    assert "is being restarted" in teller.served.log.read_text()
