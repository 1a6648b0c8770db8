import json

import pytest
from click.testing import CliRunner

from appliance.cli.main import main
from tests.procedures.scripts import QUESTION, REQUEST, Employee, configured

THEIRS = {"response": "Son 99 días hábiles.", "outcome": "answer", "domain": "aclaraciones"}


@pytest.fixture
def rolled_out(run_app, sample_site, bank):
    bank.script = [(200, THEIRS)]
    previous = f'[rollout]\nprevious.url = "{bank.url}"\n'
    return lambda settings: run_app(configured(sample_site, previous + settings))


@pytest.mark.parametrize(
    ("settings", "servers"),
    [
        ("enabled = false", ["previous", "previous"]),
        ('users = ["caja2"]', ["previous", "assistant"]),
        ('default_gate = "off"\ngates.quejas = "on"', ["previous", "previous"]),
        ('default_gate = "off"\ngates.aclaraciones = "on"', ["assistant", "assistant"]),
    ],
)
def test_the_switch_the_users_and_the_gates_decide(rolled_out, bank, settings, servers):
    client = rolled_out(settings).token_client()
    replies = [Employee(client, user).say(QUESTION) for user in ("caja1", "caja2")]
    assert [reply["served_by"] for reply in replies] == servers
    assert [reply["response"] == THEIRS["response"] for reply in replies] == [
        s == "previous" for s in servers
    ]
    assert [body["message"] for *_, body in bank.requests] == [{"text": QUESTION}] * servers.count(
        "previous"
    )


def test_shadow_acts_on_nothing_and_is_reported_by_domain(rolled_out):
    running = rolled_out('gates.aclaraciones = "shadow"')
    employee = Employee(running.token_client())
    conflicting = employee.say("¿Cuál es el tiempo promedio de una aclaración?")
    assert employee.say(REQUEST)["procedure"] is None
    command = ["--site", str(running.site.root), "rollout", "report"]
    report = json.loads(CliRunner().invoke(main, [*command, "--json"]).output)
    (row,) = report["domains"]
    assert (row["domain"], row["outcomes"]) == ("aclaraciones", {"answer": 1, "flow": 1})
    assert (row["outcome"], row["routing"]) == ({"same": 1, "of": 2}, {"same": 2, "of": 2})
    assert row["conflicting"] == [conflicting["trace_id"]]
    assert CliRunner().invoke(main, command).output.split()[-7:] == [
        "aclaraciones",
        "2",
        "1",
        "0",
        "1/2",
        "2/2",
        "1",
    ]
    assert employee.say("sí")["served_by"] == "previous"
    assert employee.get("/cases").json() == []
    assert employee.say("quiero poner una queja")["served_by"] == "assistant"


def test_when_the_previous_path_fails_the_turn_goes_to_the_queue(rolled_out, bank):
    running = rolled_out("enabled = false")
    bank.script = [(500, {})]
    employee, operator = Employee(running.token_client()), running.token_client("operator")
    assert employee.say(QUESTION)["served_by"] == "queue"
    operator.post("/handoff/tickets/1/claim").raise_for_status()
    assert "Envié su mensaje" in employee.say(QUESTION)["response"]
    assert employee.say("salir")["ticket"]["status"] == "closed"


def test_with_no_previous_path_the_turn_goes_to_the_domain_s_queue(run_app, sample_site):
    running = run_app(configured(sample_site, '[rollout.gates]\naclaraciones = "off"'))
    reply = Employee(running.token_client()).say(QUESTION)
    assert (reply["served_by"], reply["ticket"]["queue"]) == ("queue", "aclaraciones")


def test_a_gate_or_a_procedure_of_no_domain_is_reported(sample_site):
    def check():
        return CliRunner().invoke(main, ["--site", str(sample_site.root), "flows"])

    assert "Levantar una aclaración" in check().output
    path = sample_site.config / "flows/incidencia.toml"
    path.write_text(path.read_text().replace("area_responsable", "gerente"))
    assert "incidencia.toml, step 'area'" in check().output
    configured(sample_site, '[rollout.gates]\naclaracion = "off"')
    assert check().exit_code == 1 and "no domain 'aclaracion'" in check().output
