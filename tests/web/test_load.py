"""The server past its capacity and under faults."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, suppress
from itertools import islice

import httpx
import sqlalchemy as sa

from appliance.access.principal import COMMAND_LINE
from appliance.access.tokens import create_token
from appliance.records.cases import cases
from appliance.records.conversations import turns
from appliance.records.database import Records
from appliance.records.verification import verify
from appliance.settings.site import load_site
from tests.procedures.scripts import REQUEST
from tests.web.fixtures import ROOT


def body(conversation, text="hola"):
    return {"conversation_id": conversation, "user_id": "u1", "message": {"text": text}}


def until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("It never happened.")


def test_at_three_times_capacity_the_excess_is_refused_while_the_rest_still_wait(
    run_app, sample_site, monkeypatch
):
    monkeypatch.setenv("APPLIANCE_SERVER_TURN_WORKERS", "2")
    monkeypatch.setenv("APPLIANCE_SERVER_WAITING_TURNS", "2")
    running = run_app(load_site(sample_site.root))
    client = running.token_client()
    # While the records are held, no turn can finish.
    with ThreadPoolExecutor(12) as callers, running.records.writing():
        calls = [callers.submit(client.post, "/chat", json=body(f"c{n}")) for n in range(12)]
        for call in islice(as_completed(calls), 8):
            assert (call.result().status_code, call.result().headers["retry-after"]) == (503, "2")
        assert client.get("/health").json() == {"status": "ok"}
        assert running.services.pool.busy == 4
    assert sorted(call.result().status_code for call in calls) == [200] * 4 + [503] * 8
    assert client.post("/chat", json=body("later")).status_code == 200


def test_messages_at_once_in_one_conversation_are_each_answered_and_stored(running):
    client = running.token_client()
    texts = ["hola", "¿cuánto tarda una aclaración?", "gracias", "¿cuánto tarda una queja?"]
    with ThreadPoolExecutor(4) as callers:
        replies = list(callers.map(lambda t: client.post("/chat", json=body("c", t)), texts))
    assert [reply.status_code for reply in replies] == [200] * 4
    history = [entry["content"] for entry in client.get("/conversations/c").json()["history"]]
    assert dict(zip(history[::2], history[1::2], strict=True)) == {
        text: reply.json()["response"] for text, reply in zip(texts, replies, strict=True)
    }


def test_a_client_that_leaves_costs_no_slot_and_half_a_request_is_no_turn(running, caplog):
    client, pool = running.token_client(), running.services.pool

    def connect(conversation, missing=0):
        content = json.dumps(body(conversation))
        connection = socket.create_connection(("127.0.0.1", client.base_url.port))
        connection.sendall(
            f"POST /chat HTTP/1.1\r\nHost: x\r\nAuthorization: {client.headers['authorization']}"
            f"\r\nContent-Length: {len(content) + missing}\r\n\r\n{content}".encode()
        )
        return connection

    with running.records.writing(), connect("half", missing=5), connect("whole"):
        until(lambda: pool.busy == 1)
    until(lambda: pool.busy == 0)
    assert client.get("/conversations/whole").json()["turn_count"] == 1
    assert client.get("/conversations/half").status_code == 404
    assert not [record for record in caplog.records if record.levelname == "ERROR"]


def test_a_full_disk_is_a_503_that_stores_nothing_and_passes(running):
    client, engine = running.token_client(), running.records.engine

    def leave_no_room(connection, _):
        connection.execute("PRAGMA max_page_count = 1")

    sa.event.listen(engine, "connect", leave_no_room)
    engine.dispose()
    replies = [client.post("/chat", json=body("c", "hola " * 40)) for _ in range(12)]
    assert {reply.status_code for reply in replies} <= {200, 503}
    assert "disk is full" in replies[-1].json()["detail"]
    assert replies[-1].headers["retry-after"]
    sa.event.remove(engine, "connect", leave_no_room)
    engine.dispose()
    assert client.post("/chat", json=body("c")).status_code == 200
    acknowledged = 1 + sum(reply.status_code == 200 for reply in replies)
    assert client.get("/conversations/c").json()["turn_count"] == acknowledged
    verify(running.records)


def test_fifty_kills_under_writes_lose_no_acknowledged_turn_or_case(sample_site):
    with closing(Records(sample_site.data)) as records, records.writing() as db:
        token = create_token(db, COMMAND_LINE, "tests")
    acknowledged, answered, done = [], threading.Semaphore(0), threading.Event()

    def write(name, script):
        """Repeats a message, with its id, until it is answered or the test is over."""
        headers = {"Authorization": f"Bearer {token}"}
        with httpx.Client(base_url=url, headers=headers, trust_env=False, verify=False) as client:
            number = 0
            while not done.is_set():
                conversation, place = divmod(number, len(script))
                sent = body(f"{name}{conversation}", script[place])
                sent["message"]["id"] = f"m{number}"
                with suppress(httpx.TransportError):
                    acknowledged.append(client.post("/chat", json=sent).raise_for_status().json())
                    number += 1
                    if name == "case":
                        answered.release()

    scripts = {"a": ["hola"] * 5, "b": ["gracias"] * 5, "case": [REQUEST, "sí"]}
    command = [sys.executable, "-m", "tests.web.respawning", sample_site.root]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as parent, ThreadPoolExecutor(3) as callers:
        url = parent.stdout.readline().strip()
        writers = [callers.submit(write, *each) for each in scripts.items()]
        try:
            for kill in range(50):
                while answered.acquire(blocking=False):
                    pass
                print(file=parent.stdin)
                server = int(parent.stdout.readline())
                try:
                    assert answered.acquire(timeout=60)
                    time.sleep(kill % 10 / 1000)  # So that the kills fall all over a commit.
                finally:
                    os.kill(server, signal.SIGKILL)
        finally:
            done.set()
            parent.stdin.close()
    for writer in writers:
        writer.result()
    with closing(Records(sample_site.data)) as records, records.reading() as db:
        assert len(acknowledged) >= 50
        stored = set(db.scalars(sa.select(turns.c.trace_id)))
        assert {reply["trace_id"] for reply in acknowledged} <= stored
        folios = {reply["case"]["folio"] for reply in acknowledged if reply["case"]}
        kept = dict(db.execute(sa.select(cases.c.folio, cases.c.conversation_id)).all())
        assert len(folios) >= 20 and folios <= kept.keys()
        assert len(set(kept.values())) == len(kept)
        assert db.scalar(sa.text("PRAGMA integrity_check")) == "ok"
        verify(records)
