from concurrent.futures import ThreadPoolExecutor

import pytest

from appliance.records.audit import entries
from appliance.records.database import ago
from appliance.records.tickets import update_ticket
from tests.procedures.scripts import (
    CARD,
    PERSON,
    QUESTION,
    REQUEST,
    Employee,
    configured,
    eventually,
)

TICKET = "/handoff/tickets/1"


@pytest.fixture
def operator(token_client):
    return token_client("operator")


def test_an_operator_claims_replies_and_closes(running, employee, operator):
    operator.put("/handoff/duty").raise_for_status()
    reply = employee.say(QUESTION, PERSON)
    assert reply["outcome"] == "handoff" and "está en la fila" in reply["response"]
    assert employee.say(PERSON, QUESTION)["outcome"] == "answer"
    (queued,) = operator.get("/handoff/tickets").json()
    ticket = queued["ticket"]
    assert (ticket["queue"], ticket["decision"]["action"]) == ("aclaraciones", "handoff")
    assert (ticket["confidence"], ticket["reason"]) == (reply["confidence"], reply["reason"])

    assert operator.post(f"{TICKET}/reply", json={"text": "Hola"}).status_code == 409
    operator.post(f"{TICKET}/claim").raise_for_status()
    operator.post(f"{TICKET}/reply", json={"text": "Llame al 55 5555 0100"}).raise_for_status()
    relayed = employee.say(f"es la tarjeta {CARD}, ¿cuánto tarda?")
    assert "(operador): Llame al 55 5555 0100" in relayed["response"]
    assert (relayed["outcome"], relayed["ticket"]["status"]) == ("handoff", "claimed")
    lines = operator.get(TICKET).json()["transcript"]
    assert lines[0]["content"] == QUESTION and "[tarjeta ****1111]" in lines[-2]["content"]

    operator.post(f"{TICKET}/close").raise_for_status()
    seen = employee.updates(after=relayed["notes"][-1]["id"])
    assert "cerró" in seen["notes"][0]["content"] and seen["ticket"] is None
    employee.updates(after=seen["notes"][0]["id"])
    assert employee.say(QUESTION)["response"].startswith("Según")
    assert len(operator.get(TICKET).json()["transcript"]) <= len(lines) + 1
    with running.records.reading() as db:
        actions = {entry.action for entry in db.execute(entries.select())}
    assert {"ticket.claim", "ticket.reply", "ticket.close", "conversation.read"} <= actions


def test_with_nobody_on_duty_the_area_is_named(employee, operator):
    operator.put("/handoff/duty", params={"queue": "quejas"}).raise_for_status()
    text = employee.say(QUESTION, PERSON)["response"]
    assert "no hay operadores" in text and "Operaciones de Medios de Pago" in text
    assert employee.say("1")["ticket"]["status"] == "closed"
    assert operator.post(f"{TICKET}/claim").status_code == 409


def test_of_several_operators_one_wins_the_claim(employee, token_client):
    employee.say(PERSON)
    operators = [token_client("operator") for _ in range(6)]
    with ThreadPoolExecutor(6) as pool:
        statuses = pool.map(lambda client: client.post(f"{TICKET}/claim").status_code, operators)
    assert sorted(statuses) == [200, *[409] * 5]


def test_an_idle_claim_returns_to_the_queue(running, employee, operator, token_client):
    employee.say(PERSON)
    operator.post(f"{TICKET}/claim").raise_for_status()
    with running.records.writing() as db:
        update_ticket(db, 1, claimed_until=ago(seconds=1))
    assert operator.post(f"{TICKET}/reply", json={"text": "Hola"}).status_code == 409
    eventually(lambda: "volvió a la fila" in employee.updates()["notes"][-1]["content"])
    assert employee.say(QUESTION)["outcome"] == "answer"
    assert token_client("operator").post(f"{TICKET}/claim").status_code == 200


def test_the_employee_can_leave_an_operator_and_take_up_the_procedure(employee, operator):
    stuck = employee.say("quiero levantar una aclaración", "3", "x", "x", "x")
    assert stuck["options"][0] == "Hablar con una persona"
    assert employee.say("1")["ticket"]["queue"] == "aclaraciones"
    operator.post(f"{TICKET}/claim").raise_for_status()
    assert employee.say("salir")["ticket"]["status"] == "closed"
    assert operator.post(f"{TICKET}/reply", json={"text": "Hola"}).status_code == 409
    assert employee.say("continuar")["procedure"]["field"] == "monto"


def test_a_yes_meant_for_the_operator_confirms_nothing(employee, operator):
    employee.say(PERSON, REQUEST)
    operator.post(f"{TICKET}/claim").raise_for_status()
    operator.post(f"{TICKET}/reply", json={"text": "¿Ya lo resolvió?"}).raise_for_status()
    operator.post(f"{TICKET}/close").raise_for_status()
    assert employee.say("sí")["procedure"]["status"] == "paused"


def test_a_limited_queue_is_for_its_groups_alone_whatever_their_case(run_app, sample_site):
    running = run_app(configured(sample_site, '[handoff.groups]\ngeneral = ["Mesa"]'))
    outsider, member = (
        running.token_client("operator"),
        running.token_client("operator", groups=["mesa"]),
    )
    outsider.put("/handoff/duty").raise_for_status()
    employee = Employee(running.token_client())
    assert "no hay operadores" in employee.say(PERSON)["response"]
    assert outsider.get("/handoff/tickets").json() == []
    assert [c.get(TICKET).status_code for c in (outsider, member, employee.client)] == [
        404,
        200,
        403,
    ]
    assert Employee(employee.client, "caja2", employee.conversation).updates().get("notes") is None


def test_a_reply_sent_twice_is_shown_once_until_it_has_been_read(employee, operator):
    operator.put("/handoff/duty").raise_for_status()
    employee.say(PERSON)
    operator.post(f"{TICKET}/claim").raise_for_status()
    for _ in range(2):
        for _ in range(2):
            operator.post(f"{TICKET}/reply", json={"text": "Sí procede"}).raise_for_status()
        assert employee.say("¿Y con la otra tarjeta?")["response"].count("Sí procede") == 1
