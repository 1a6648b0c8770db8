import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta

import pytest

from appliance.indexing.withdrawing import withdraw
from appliance.records.audit import entries
from appliance.records.conversations import conversations, find_conversation, turns_of
from appliance.records.keys import seal
from appliance.records.verification import verify
from appliance.settings.site import Site
from tests.procedures.scripts import CARD, QUESTION, REQUEST, Employee, configured

HOW = "¿Cuáles son los pasos para levantar una aclaración?"


@pytest.fixture(autouse=True)
def wednesday_before_easter(monkeypatch):
    monkeypatch.setattr(Site, "today", lambda site: date(2027, 3, 24))


def leave_idle(running, employee):
    key, then = employee.conversation, (datetime.now(UTC) - timedelta(minutes=5)).isoformat()
    with running.records.writing() as db:
        state = json.loads(find_conversation(db, key).state) | {"touched": then}
        state["run"] = state["run"] and state["run"] | {"touched": then}
        sealed = seal(db, json.dumps(state), f"conversation:{key}")
        db.execute(conversations.update().where(conversations.c.id == key), {"state": sealed})


def test_each_sample_procedure_runs_to_a_folio_with_a_due_date(employee):
    scripts = {
        ("ACL", "2027-04-05"): [REQUEST],
        ("CAN", "2027-03-31"): [
            "quiero cancelar una tarjeta de crédito",
            "no",
            CARD,
            "Titular de Prueba",
        ],
        ("INC", "2027-03-30"): [
            "menú",
            "4",
            "3",
            "Centro, caja 2",
            "no imprime desde las 9",
            "caja 2",
        ],
        ("DAT", "2027-03-31"): [
            "Actualizar datos de un cliente",
            "4",
            "BOXW310820HNERXN09",
            "Nombre de Prueba",
            "XAXX010101000",
        ],
        ("QJA", "2027-04-02"): [
            "quiero poner una queja grave",
            "Nombre de Prueba",
            "omitir",
            "a@example.com",
            "el lunes",
            "le negaron el servicio",
        ],
    }
    for (prefix, due), script in scripts.items():
        summary = employee.say(*script)
        assert summary["response"].endswith(
            "1. Confirmar y registrar\n2. Corregir un dato\n3. Salir sin registrar"
        )
        reply = employee.say("1")
        case = reply["case"]
        assert (reply["outcome"], case["status"], case["due"]) == ("flow", "recorded", due)
        assert case["folio"].startswith(prefix) and case["folio"] in reply["response"]


def test_asking_how_explains_and_offers_and_earlier_values_are_confirmed(employee):
    reply = employee.say(f"Un cliente trae un cargo de $900. {HOW}")
    assert (reply["outcome"], reply["procedure"]) == ("answer", None)
    assert reply["sources"][0]["source"] == "aclaraciones"
    assert reply["options"] == ["Levantar una aclaración"]
    reply = employee.say("1")
    assert reply["procedure"]["status"] == "proposing" and "$900.00" in reply["response"]
    assert employee.say("sí", "cargo duplicado")["procedure"]["field"] == "fecha"
    assert employee.say("cancelar", "Levantar una aclaración")["procedure"]["entries"] == []


def test_idleness_forgets_values_and_asks_before_resuming(running, employee):
    employee.say(f"Un cliente trae un cargo de $900. {HOW}")
    leave_idle(running, employee)
    assert employee.say("Levantar una aclaración")["procedure"]["status"] == "collecting"
    employee.say("cancelar", REQUEST)
    leave_idle(running, employee)
    assert employee.say("sí")["procedure"]["status"] == "paused"
    assert employee.say("1")["procedure"]["status"] == "confirming"
    assert employee.say("siguiente cliente", "continuar")["procedure"] is None
    assert employee.get("/cases").json() == []


def test_no_model_is_called_inside_a_procedure_even_for_a_question(run_app, sample_site):
    running = run_app(configured(sample_site, '[routing]\nmodel = "always"'))
    employee = Employee(running.token_client())
    employee.say(QUESTION, "quiero levantar una aclaración", "3")
    assert "No identifiqué el monto" in employee.say("bastante")["response"]
    aside = employee.say("¿cuál es el área responsable?")
    assert aside["outcome"] == "answer" and "Medios de Pago" in aside["sources"][0]["content"]
    assert aside["response"].endswith("¿Cuál es el monto del movimiento?")
    assert "Tiene en curso" in employee.say("quiero poner una queja")["response"]
    employee.say("10", "atrás", "mil quinientos", "ayer", CARD, "el monto es 2,000")
    folio = employee.say("sí")["case"]["folio"]
    assert {"id": "monto", "label": "Monto", "value": "$2,000.00"} in employee.get(
        f"/cases/{folio}"
    ).json()["entries"]
    with running.records.reading() as db:
        outside, *inside = turns_of(db, employee.conversation)
    assert outside.trace["model_calls"]
    assert not any(turn.trace["model_calls"] or "model" in turn.trace["stages"] for turn in inside)


def test_a_procedure_goes_on_in_another_server(running, run_app, employee):
    employee.say(REQUEST)
    employee.client = run_app(running.site).client(headers=employee.client.headers)
    assert employee.say("sí")["case"]["status"] == "recorded"


def test_a_double_click_or_a_repeated_message_makes_one_case(running, run_app, employee):
    employee.say(REQUEST)
    twin = Employee(
        run_app(running.site).client(headers=employee.client.headers),
        conversation=employee.conversation,
    )
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda who: who.send("1", "m1").json(), [employee, twin] * 2))
    assert replies[0]["case"] and all(reply == replies[0] for reply in replies)
    assert "ya se había registrado" in employee.say("1")["response"]
    assert employee.send("otro texto", "m1").status_code == 409
    assert len(employee.get("/cases").json()) == 1
    assert employee.get(f"/conversations/{employee.conversation}").json()["turn_count"] == 3


def test_a_folio_is_read_back_only_to_those_allowed(run_app, sample_site):
    path = sample_site.config / "flows/aclaracion.toml"
    path.write_text('readers = ["MESA"]\n' + path.read_text())
    running = run_app(sample_site)
    client = running.token_client()
    folio = Employee(client).say(REQUEST, "sí")["case"]["folio"]
    question = f"¿Cómo va el folio {folio.lower()}?"
    for reader in (Employee(client), Employee(running.token_client(groups=["mesa"]), "otra")):
        assert "lunes 5 de abril de 2027" in reader.say(question)["response"]
    for stranger in (Employee(client, "caja2"), Employee(running.token_client())):
        assert stranger.say(question)["outcome"] == "no_information"
        assert stranger.get(f"/cases/{folio}").status_code == 404
    assert "no es válido" in Employee(client).say(f"¿cómo va el folio {folio[:-1]}0?")["response"]


def test_a_quoted_deadline_gets_its_date_on_request(employee):
    assert "vence" not in employee.say("¿Cuál es el tiempo promedio de una aclaración?")["response"]
    reply = employee.say("¿y en qué fecha cae?")
    assert (
        "11 días hábiles vence el lunes 12 de abril de 2027" in reply["response"]
        and reply["sources"]
    )
    assert (
        "lunes 18 de enero"
        in employee.say("¿qué día vence si se cuenta desde el 1 de enero?")["response"]
    )


def test_a_deadline_counts_from_a_day_that_is_about_to_come(employee):
    employee.say("¿Cuál es el tiempo promedio de una aclaración?")
    response = employee.say("¿qué día vence si se cuenta desde el 1 de abril?")["response"]
    assert "jueves 1 de abril de 2027" in response and "viernes 16 de abril de 2027" in response


def test_business_days_in_the_question_are_not_counted_as_calendar_days(employee):
    asked = "¿Cuánto tarda una aclaración y en qué fecha cae si "
    assert "vence el" not in employee.say(asked + "la presentó hace 3 días hábiles?")["response"]
    assert "desde hoy" in employee.say(asked + "sale en 11 días hábiles?")["response"]


def test_a_withdrawn_source_is_not_cited_again_for_its_date(running, employee):
    (source,) = employee.say("¿Cuál es el tiempo promedio de una aclaración?")["sources"]
    withdraw(running.site, source["path"])
    reply = employee.say("¿y en qué fecha cae?")
    assert source["path"] not in [cited["path"] for cited in reply["sources"]]


def test_beyond_the_calendar_no_date_is_given(employee, monkeypatch):
    monkeypatch.setattr(Site, "today", lambda site: date(2099, 3, 24))
    reply = employee.say(REQUEST, "sí")
    assert reply["case"]["due"] is None and "No indico la fecha" in reply["response"]


def test_no_value_is_stored_in_the_clear_and_the_submission_is_audited(running, employee):
    script = [
        "Actualizar datos de un cliente",
        "1",
        "BOXW310820HNE",
        "BOXW310820HNERXN09",
        "Nombre Singular",
        "Calle Irrepetible 4",
        "06600",
        "sí",
    ]
    replies = [employee.send(text, f"m{n}").json() for n, text in enumerate(script)]
    assert "Nombre Singular" in replies[-2]["response"]
    stored = b"".join(path.read_bytes() for path in running.site.data.glob("records.sqlite*"))
    assert [v for v in (b"BOXW310820", b"Singular", b"Irrepetible") if v in stored] == []
    with running.records.reading() as db:
        audited = db.execute(entries.select().where(entries.c.action == "case.submit")).one()
    assert audited.subject == replies[-1]["case"]["folio"]
    verify(running.records)


def test_a_scan_is_refused_unless_it_is_awaited_and_is_an_image(employee):
    assert employee.scan(b"x").status_code == 409
    employee.say("Actualizar datos de un cliente", "1")
    refusal = employee.scan(b"%PDF-1.7")
    assert refusal.status_code == 400 and "JPEG" in refusal.text


@pytest.mark.parametrize(
    ("text", "flow"),
    [
        ("cámbiale el domicilio a la clienta porfa", "actualizacion"),
        ("ocupo meter una keja de un cliente", "queja"),
    ],
)
def test_a_request_with_no_trigger_is_at_most_a_yes_from_starting(assistant, talk, text, flow):
    assert (talk(assistant, text).state.run or talk(assistant, text, "sí").state.run).flow == flow


@pytest.mark.parametrize(
    "text",
    [
        "queja contra un ejecutivo plazo de respuesta",
        "se le puede cambiar el domicilio a la clienta",
        "no le cambies el domicilio a la clienta",
        "vamos a cambiarle unos euros y yenes a un turista",
    ],
)
def test_a_search_a_refusal_or_another_errand_starts_nothing(assistant, talk, text):
    assert talk(assistant, text).state.run is None
