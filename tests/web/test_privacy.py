"""What is stored of a conversation, and who reads it."""

import json
import re
import sqlite3
from contextlib import closing

from appliance.access.accounts import set_grants
from appliance.access.principal import COMMAND_LINE, Principal
from appliance.access.reading import WITHHELD, read_conversation
from appliance.access.tokens import revoke_tokens
from appliance.records.audit import entries
from appliance.records.receipts import find_receipt
from appliance.records.verification import verify

LIMITED = {
    "config/appliance.toml": '[access.folders]\npld = ["cumplimiento"]\n',
    "corpus/horarios.md": "# Política de horarios\n\nLa sucursal abre a las 9:00 horas.\n",
    "corpus/PLD/inusuales.md": "# Manual de operaciones inusuales\n\n## Plazo del reporte\n\n"
    "Una operación inusual se reporta al comité Zafiro en un plazo de 60 días naturales.\n",
}


def say(client, text, conversation="c1", **message):
    body = {"conversation_id": conversation, "user_id": "u1", "message": {"text": text} | message}
    response = client.post("/chat", json=body)
    assert response.status_code == 200, response.text
    return response.json()


def test_no_table_holds_what_was_typed_of_a_customer(running):
    client = running.token_client()
    card, phone, nip = "4152310000000007", "5598765432", "73915"
    email, curp = "ana.ruiz@example.com", "GOMC800101HDFRRR09"
    messages = [
        f"¿cuánto tarda una aclaración de la {card}? ¿y de qué color es el nip {nip}?",
        f"¿y quién es el responsable? su correo es {email}",
        f"receta de mole para {curp}",
        f"quiero hablar con una persona, mi cel es {phone}",
        f"sigo esperando con la {card}",
    ]
    for number, text in enumerate(messages):
        say(client, text, id=str(number))
    with closing(sqlite3.connect(running.records.path)) as db:
        dump = "\n".join(db.iterdump()).lower()
    with running.records.reading() as db:
        dump += "".join(json.loads(find_receipt(db, "c1", str(n)))[0] for n in range(len(messages)))
    assert "****0007" in dump
    for value in (card, phone, nip, email, curp):
        assert not re.findall(rf".{{0,80}}(?<![\w.+/]){value.lower()}\b", dump)
    assert verify(running.records).sequence > len(messages)
    assert say(client, messages[0], id="0") == say(client, messages[0], id="0")


def test_only_an_auditor_reads_anothers_conversation_and_it_is_audited(running):
    owner, auditor = running.token_client(), running.client_as("auditor", name="eva")
    say(owner, "hola")
    others = running.client_as("operator", "owner", "admin")
    assert others.get("/conversations/c1").status_code == 404
    assert auditor.get("/conversations/c1").json() == owner.get("/conversations/c1").json()
    body = {"conversation_id": "c1", "user_id": "u1", "message": {"text": "hola"}}
    assert auditor.post("/chat", json=body).status_code == 403
    with running.records.reading() as db:
        readings = db.execute(entries.select().filter_by(action="conversation.read")).all()
    assert [(entry.actor, entry.subject) for entry in readings] == [("user:eva", "c1")]
    with running.records.writing() as db:
        revoke_tokens(db, COMMAND_LINE, "tests")
    assert owner.get("/conversations/c1").status_code == 401


def test_a_limited_folder_reaches_only_its_groups_now_and_in_the_history(run_app, make_site):
    running = run_app(make_site(LIMITED))
    question = "¿En qué plazo se reporta una operación inusual?"
    member = running.client_as(groups=["Cumplimiento"], name="ana")
    assert "60 días" in say(member, question)["response"]
    refused = say(running.token_client("admin"), question, "c2")
    assert refused["outcome"] != "answer"
    assert not re.search("Zafiro|inusuales|PLD", str(refused))

    auditor = Principal("user:eva", "eva", roles=frozenset({"auditor"}))
    for key in ("c1", "c2"):
        _, turns = read_conversation(running.records, running.site.settings.access, auditor, key)
        assert not re.search("Zafiro|inusuales|PLD", str(turns))
    assert "Zafiro" in member.get("/conversations/c1").text
    with running.records.writing() as db:
        set_grants(db, COMMAND_LINE, "ana", None, [])
    assert member.get("/conversations/c1").json()["history"][1]["content"] == WITHHELD


def test_a_limited_title_is_in_no_greeting_refusal_or_option_of_an_outsider(run_app, make_site):
    running = run_app(make_site(LIMITED))
    member, outsider = running.token_client(groups=["cumplimiento"]), running.token_client()
    auditor = running.token_client("auditor")
    cleared = running.token_client("auditor", groups=["cumplimiento"])
    asked = {
        "greeting": "hola",
        "out_of_scope": "dame una receta de mole",
        "clarify": "¿cuánto tarda?",
    }
    for outcome, text in asked.items():
        reply = say(outsider, text, f"out-{outcome}")
        assert reply["outcome"] == outcome and not re.search("inusuales|PLD", str(reply))
    for outcome in ("greeting", "out_of_scope"):
        assert "inusuales" in say(member, asked[outcome], outcome)["response"]
        assert "inusuales" in cleared.get(f"/conversations/{outcome}").text
        assert auditor.get(f"/conversations/{outcome}").json()["history"][1]["content"] == WITHHELD
        assert "horarios" in auditor.get(f"/conversations/out-{outcome}").text


def test_someone_with_no_folder_is_told_so(run_app, make_site):
    closed = {path: text for path, text in LIMITED.items() if "horarios" not in path}
    reply = say(run_app(make_site(closed)).token_client(), "hola")
    assert reply["response"].startswith("Por ahora no hay documentos")


def test_an_operators_reply_is_masked_in_every_transcript(running):
    employee, operator = running.token_client(), running.client_as("operator")
    say(employee, "quiero hablar con una persona")
    operator.post("/handoff/tickets/1/claim").raise_for_status()
    written = {"text": "Use la 4152310000000007"}
    operator.post("/handoff/tickets/1/reply", json=written).raise_for_status()
    reader = running.client_as("auditor", "operator")
    for path in (
        "/conversations/c1",
        "/transcripcion?id=c1",
        "/handoff/tickets/1",
        "/consola/fila/1",
    ):
        assert "Use la [tarjeta ****0007]" in reader.get(path).text, path
    assert written["text"] in operator.get("/consola/fila/1").text
    assert written["text"] in say(employee, "gracias")["response"]
