from datetime import UTC, datetime, timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families

from appliance.errors import UnavailableError
from appliance.inference.language_model import LanguageModel
from appliance.knowledge.report import last_report, save_report
from appliance.records import outbox
from appliance.settings.site import load_site
from tests.operations.conversations import QUESTION


def send(client, text, conversation="c1", **message):
    body = {"conversation_id": conversation, "user_id": "u77", "message": {"text": text, **message}}
    return client.post("/chat", json=body).raise_for_status().json()


def scrape(client):
    text = client.get("/metrics").raise_for_status().text
    samples = (it for family in text_string_to_metric_families(text) for it in family.samples)
    return {
        " ".join([it.name.removeprefix("appliance_"), *it.labels.values()]): it.value
        for it in samples
    }


def test_only_an_administrator_scrapes(running):
    assert running.client().get("/metrics").status_code == 401
    assert running.token_client().get("/metrics").status_code == 403
    response = running.token_client("admin").get("/metrics")
    assert response.headers["content-type"] == "text/plain; version=0.0.4; charset=utf-8"


def test_each_turn_counts_once_by_outcome_with_its_stages(running):
    client = running.token_client("admin")
    send(client, "hola")
    assert scrape(client)["turns_total greeting"] == 1
    for _ in range(2):
        send(client, QUESTION, id="m1")

    found = scrape(client)

    assert [found[f"turns_total {it}"] for it in ("greeting", "answer", "handoff")] == [1, 1, 0]
    assert found["stage_seconds_count answer"] == 1
    assert 0 < found["stage_seconds_sum answer"] < found["turn_seconds_sum"]
    assert found["requests_total POST /chat 200"] == 3
    assert found["degraded_turns_total"] == 0


def test_no_label_holds_what_was_typed(running):
    client = running.token_client("admin")
    send(client, "hola zanahoria", conversation="zanahoria")
    for path in ("/conversations/zanahoria", "/zanahoria"):
        client.get(path)

    text = client.get("/metrics").text

    assert 'route="/conversations/{conversation_id}"' in text
    assert "zanahoria" not in text
    assert "u77" not in text


def test_a_turn_without_the_language_model_is_counted(run_app, sample_site, monkeypatch):
    def fail(*_):
        raise UnavailableError("It is down.")

    monkeypatch.setattr(LanguageModel, "choose", fail)
    monkeypatch.setenv("APPLIANCE_ROUTING_MODEL", "always")
    client = run_app(load_site(sample_site.root)).token_client("admin")

    assert send(client, QUESTION)["outcome"] == "answer"
    assert scrape(client)["degraded_turns_total"] == 1


def test_gauges_follow_the_site_and_survive_a_damaged_file(running):
    client, data = running.token_client("admin"), running.site.data
    then = datetime.now(UTC) - timedelta(days=2)
    save_report(data, last_report(data).model_copy(update={"finished_at": then}))
    outbox.pause(data)
    running.services.pool.busy = 3

    found = scrape(client)

    assert found["snapshot_age_seconds"] == pytest.approx(2 * 86_400, rel=0.01)
    gauges = ("queue_depth", "queue_capacity", "outbox_paused", "outbox_pending", "open_tickets")
    assert [found[name] for name in gauges] == [3, 48, 1, 0, 0]
    (data / "index-report.json").write_text("{")
    assert {"snapshot_age_seconds", "queue_depth"} & set(scrape(client)) == {"queue_depth"}
