import json
import ssl
from contextlib import closing

import httpx
import pytest
from click.testing import CliRunner

from appliance.access.principal import COMMAND_LINE
from appliance.access.tokens import create_token
from appliance.cli.main import main
from appliance.connectors.delivery import deliver
from appliance.errors import ApplianceError
from appliance.records.database import Records
from appliance.settings.procedures import ConnectorSettings
from tests.certificates import write_certificate
from tests.procedures.scripts import QUESTION, REQUEST, BankSystem, Employee, configured, eventually

ACCEPT = (200, {"reference": "R-77"})


@pytest.fixture
def connected(sample_site, bank):
    def site(**more):
        path = sample_site.config / "flows/aclaracion.toml"
        path.write_text(
            path.read_text().replace('do = "submit"', 'do = "submit"\nconnector = "core"')
        )
        values = {"url": bank.url, "retry_seconds": 0.01, "timeout_seconds": 1} | more
        table = "\n".join(f"{key} = {value!r}" for key, value in values.items())
        allowed = '[procedures]\nallowed_hosts = ["127.0.0.1"]'
        return configured(sample_site, f"{allowed}\n[procedures.connectors.core]\n{table}")

    return site


def submit(employee):
    reply = employee.say(REQUEST, "sí")
    assert reply["case"]["status"] == "pending" and "pendiente de entrega" in reply["response"]
    return reply["case"]["folio"]


def await_status(employee, status):
    eventually(lambda: employee.get("/cases").json()[0]["status"] == status)


def test_a_case_outlasts_failures_and_stalls_under_one_key(run_app, connected, bank):
    bank.script = [(503, {}), "stall", "hang up", ACCEPT]
    employee = Employee(run_app(connected()).token_client())
    folio = submit(employee)
    await_status(employee, "delivered")
    assert len(bank.requests) >= 4
    assert {
        (headers["Idempotency-Key"], json.dumps(body)) for _, headers, body in bank.requests
    } == {(folio, json.dumps(bank.requests[0][2]))}
    assert bank.requests[0][2]["values"]["tarjeta"] == "4111111111111111"
    assert (
        "entregado al sistema de destino. Referencia: R-77"
        in employee.say("¿cómo va mi folio?")["response"]
    )


def test_a_server_killed_during_a_delivery_repeats_it_on_restart(run_app, serve, connected, bank):
    bank.script, site = ["stall", ACCEPT], connected(timeout_seconds=2)
    with closing(Records(site.data)) as records, records.writing() as db:
        headers = {"Authorization": f"Bearer {create_token(db, COMMAND_LINE, 'tests', (), ())}"}
    served = serve(site)
    with httpx.Client(base_url=served.url, headers=headers, trust_env=False, timeout=60) as client:
        folio = submit(Employee(client))
    eventually(lambda: bank.requests)
    served.process.kill()
    employee = Employee(run_app(site).client(headers=headers))
    await_status(employee, "delivered")
    assert {headers["Idempotency-Key"] for _, headers, _ in bank.requests} == {folio}
    assert len(bank.requests) >= 2 and len(employee.get("/cases").json()) == 1


def test_a_rejection_reaches_the_employee_and_the_queue(run_app, connected, bank):
    bank.script = [(422, {"reason": "La tarjeta 4111111111111111 no existe"})]
    running = run_app(connected())
    employee, operator = Employee(running.token_client()), running.token_client("operator")
    folio = submit(employee)
    await_status(employee, "rejected")
    (queued,) = operator.get("/handoff/tickets").json()
    assert folio in queued["ticket"]["reason"] and "41111111" not in queued["ticket"]["reason"]
    path = f"/handoff/tickets/{queued['ticket']['id']}"
    assert operator.get(path).json()["case"]["case"]["status"] == "rejected"
    operator.post(f"{path}/claim").raise_for_status()
    reply = employee.say(QUESTION)
    assert reply["response"].startswith("Aviso:") and "lo rechazó" in reply["response"]
    assert reply["outcome"] == "answer" and len(bank.requests) == 1


def test_an_overdue_delivery_is_reported_once_and_so_is_its_arrival(run_app, connected, bank):
    bank.script = [(500, {})]
    running = run_app(connected(overdue_minutes=0.001))
    employee, operator = Employee(running.token_client()), running.token_client("operator")
    submit(employee)
    eventually(lambda: len(bank.requests) > 2 and employee.updates()["notes"])
    assert len(operator.get("/handoff/tickets").json()) == 1
    bank.script = [ACCEPT]
    await_status(employee, "delivered")
    late, arrived = (note["content"] for note in employee.updates()["notes"])
    assert "lleva retraso" in late and "Fue entregado" in arrived
    assert operator.get("/handoff/tickets").json() == []


def test_a_paused_outbox_keeps_its_cases(run_app, connected, bank):
    site = connected(overdue_minutes=0.01)

    def outbox(*words):
        return CliRunner().invoke(main, ["--site", str(site.root), "outbox", *words]).output

    outbox("pause")
    employee = Employee(run_app(site).token_client())
    folio = submit(employee)
    eventually(lambda: f"{folio}  core  overdue  0 attempts" in outbox("status"))
    assert bank.requests == []
    outbox("resume")
    await_status(employee, "delivered")
    assert json.loads(outbox("status", "--json")) == {"paused": False, "undelivered": []}


@pytest.mark.parametrize("behaviour", ["trickle", (307, {}), (401, {}), (409, {}), (429, {})])
def test_what_is_no_verdict_on_the_case_leaves_it_pending(bank, tmp_path, behaviour):
    bank.script = [behaviour]
    (tmp_path / "token").write_text("secreto\n")
    connector = ConnectorSettings(url=bank.url, timeout_seconds=1, token_file="token")
    assert deliver(connector, tmp_path, "ACL-1", {}).status == "pending"
    eventually(lambda: bank.requests)
    assert [(path, sent["Authorization"]) for path, sent, _ in bank.requests] == [
        ("/in", "Bearer secreto")
    ]


@pytest.mark.parametrize("allowed", [[], ["127.0.0.1:1"]])
def test_a_host_that_is_not_listed_is_refused(sample_site, bank, allowed):
    settings = f'[procedures]\nallowed_hosts = {allowed}\nconnectors.core.url = "{bank.url}"'
    with pytest.raises(ApplianceError, match="not in allowed_hosts"):
        configured(sample_site, settings)


@pytest.fixture
def bank_over_tls(tmp_path):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*write_certificate(tmp_path, "bank"))
    with BankSystem(tls) as server:
        yield server


def test_a_case_is_delivered_over_https_under_the_banks_own_authority(bank_over_tls, tmp_path):
    connector = ConnectorSettings(url=bank_over_tls.url, ca_file="bank.pem")
    attempt = deliver(connector, tmp_path, "ACL-1", {"folio": "ACL-1"})
    assert (attempt.status, attempt.detail) == ("delivered", "R-77")
    assert [body for _, _, body in bank_over_tls.requests] == [{"folio": "ACL-1"}]


@pytest.mark.parametrize(
    ("ca_file", "host"),
    [(None, "127.0.0.1"), ("other.pem", "127.0.0.1"), ("bank.pem", "localhost")],
)
def test_nothing_is_sent_to_a_server_whose_certificate_does_not_verify(
    bank_over_tls, tmp_path, ca_file, host
):
    write_certificate(tmp_path, "other")
    url = bank_over_tls.url.replace("127.0.0.1", host)
    attempt = deliver(ConnectorSettings(url=url, ca_file=ca_file), tmp_path, "ACL-1", {})
    assert attempt.status == "pending" and "CERTIFICATE_VERIFY_FAILED" in attempt.detail
    assert bank_over_tls.requests == []
