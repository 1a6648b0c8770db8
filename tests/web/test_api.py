"""The contract's HTTP API."""

import json
import re
from datetime import UTC, datetime

import pytest

QUESTION = "cuanto tarda un escalamiento y quien es responsable"


def body(text="hola", conversation="c1", user="u1"):
    return {"conversation_id": conversation, "user_id": user, "message": {"text": text}}


def test_a_question_gets_every_field_of_the_contract(token_client):
    sent = body(QUESTION, "demo-01") | {
        "metadata": {"channel": "web", "timestamp": "2020-01-02T18:30:00Z"}
    }
    response = token_client().post("/chat", json=sent)
    reply = response.json()
    assert (response.status_code, reply["conversation_id"]) == (200, "demo-01")
    assert (reply["outcome"], reply["agent_used"]) == ("answer", "specialist")
    assert {"source", "content", "score", "path", "title"} <= reply["sources"][0].keys()
    assert {"tool_used", "domain", "confidence", "reason", "options", "related"} <= reply.keys()
    assert reply["timestamp"].endswith("Z")
    assert datetime.fromisoformat(reply["timestamp"]) > datetime(2021, 1, 1, tzinfo=UTC)


def test_history_is_in_order_and_masked(token_client):
    client = token_client()
    first = client.post("/chat", json=body()).json()
    client.post("/chat", json=body("la tarjeta 4152 3100 0000 0007 tiene un cargo, que hago"))
    read = client.get("/conversations/c1").json()
    assert read["turn_count"] == 2
    assert [entry["role"] for entry in read["history"]] == ["user", "assistant"] * 2
    assert [entry["content"] for entry in read["history"]][:3] == [
        "hola",
        first["response"],
        "la tarjeta [tarjeta ****0007] tiene un cargo, que hago",
    ]


def test_bad_input_gets_a_4xx_that_names_the_cause(token_client):
    client = token_client()
    cases = [
        (body(""), 400, "empty"),
        (body(" \u200b\n"), 400, "empty"),
        (body("a" * 4001), 400, "4,000"),
        (body("a" * 200_000), 413, "4,000"),
        (body(7), 400, "message.text"),
        (body(conversation="a/b"), 400, "conversation_id"),
        (body(conversation="a" * 129), 400, "conversation_id"),
        (body(user=None), 400, "user_id"),
        (body(user="a\nb"), 400, "user_id"),
        ({"conversation_id": "c", "user_id": "u"}, 400, "message"),
        (body() | {"message": "hola"}, 400, "message"),
        ([], 400, "JSON object"),
        (b"null", 400, "JSON object"),
        (b"", 400, "JSON"),
        (b'{"conversation_id": ', 400, "JSON"),
        (b'{"message": {"text": "\xf1"}}', 400, "UTF-8"),
        (b'{"message": {"text": "\\ud800"}}', 400, "JSON"),
        (b"[" * 30_000, 400, "JSON"),
    ]
    for sent, status, cause in cases:
        content = sent if isinstance(sent, bytes) else json.dumps(sent)
        response = client.post("/chat", content=content)
        assert response.status_code == status, content[:80]
        assert cause in response.json()["detail"], content[:80]
    assert client.get("/conversations/c1").status_code == 404
    assert client.get("/chat").status_code == 405
    assert client.get("/nada").json()["status_code"] == 404


def test_the_longest_message_fits_however_it_is_escaped(token_client):
    assert token_client().post("/chat", content=json.dumps(body("😀" * 4000))).status_code == 200


def test_only_the_token_and_user_that_began_a_conversation_go_on_with_it(token_client):
    first, second = token_client(), token_client()
    assert first.post("/chat", json=body()).status_code == 200
    assert first.post("/chat", json=body(user="u2")).status_code == 403
    assert second.post("/chat", json=body()).status_code == 403
    assert second.get("/conversations/c1").json() == second.get("/conversations/none").json()
    assert first.get("/conversations/c1").json()["turn_count"] == 1


def test_in_a_browser_identity_comes_from_the_sign_in(client_as):
    ana, luis = client_as(name="ana"), client_as(name="luis")
    assert ana.post("/chat", json=body(user="luis")).status_code == 200
    assert ana.post("/chat", json=body(user=None)).status_code == 200
    assert luis.post("/chat", json=body(user="ana")).status_code == 403
    assert luis.get("/conversations/c1").status_code == 404


def test_conversations_never_mix(token_client):
    client = token_client()
    client.post("/chat", json=body("¿cuánto tarda una aclaración?", "a"))
    client.post("/chat", json=body("¿cuánto tarda un escalamiento?", "b"))
    a, b, new = (
        client.post("/chat", json=body("¿y quién es el responsable?", key)).json() for key in "abc"
    )
    assert "aclaraci" in a["sources"][0]["source"]
    assert "escalamiento" in b["sources"][0]["source"]
    assert new["outcome"] != "answer"


@pytest.mark.parametrize("header", [None, "Bearer", "Bearer apl_falso", "Basic YTpi"])
def test_without_a_valid_token_nothing_is_read(running, header):
    client = running.client(headers={"Authorization": header} if header else {})
    response = client.post("/chat", content=b"not even JSON")
    assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")


def test_a_site_with_no_index_says_so(run_app, tmp_path):
    from appliance.settings.site import load_site

    running = run_app(load_site(tmp_path))
    client = running.token_client()
    for response in (client.get("/health"), client.post("/chat", json=body())):
        assert response.status_code == 503
        assert "appliance index" in response.json()["detail"]


def test_health_and_the_docs_are_open_and_local(running):
    client = running.client()
    assert client.get("/health").json() == {"status": "ok"}
    page = client.get("/docs").text
    assert "//" not in page
    for path in re.findall(r'(?:src|spec-url)="([^"]+)"', page):
        assert client.get(path).status_code == 200
    paths = client.get("/docs/openapi.json").json()["paths"]
    assert {"/chat", "/conversations/{conversation_id}", "/health"} <= paths.keys()
