from datetime import date
from pathlib import Path

import pytest

from appliance.settings.site import Site
from appliance.turn.coherence import mismatches
from tests.procedures.scripts import Employee

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def visit(make_site, run_app, monkeypatch):
    monkeypatch.setattr(Site, "today", lambda site: date(2027, 1, 13))

    def visitor(name):
        root = EXAMPLES / name
        paths = [path for folder in ("config", "corpus") for path in (root / folder).rglob("*.*")]
        running = run_app(make_site({p.relative_to(root): p.read_text("utf-8") for p in paths}))
        assistant, client = running.services.assistant, running.token_client()
        assert list(mismatches(running.site, assistant.flows, assistant.shelf.current())) == []
        return lambda *messages: Employee(client).say(*messages)

    return visitor


def test_the_shop(visit):
    say = visit("shop")
    for question, domain, answer in [
        (
            "¿En cuántas horas llegan por correo los archivos de la factura?",
            "facturacion",
            "24 horas",
        ),
        ("¿Cómo reinicio un equipo congelado?", "tecnico", "15 segundos"),
        ("¿En cuántos días se aplica el reembolso?", "devoluciones", "7 días hábiles"),
    ]:
        reply = say(question)
        assert reply["domain"] == domain and answer in reply["response"]
        assert {source["source"] for source in reply["sources"]} == {domain}
    informative = say("quiero reportar que mi equipo no enciende")
    assert (informative["domain"], informative["procedure"]) == ("tecnico", None)
    assert say("quiero devolver un producto", "ayer", "P-204", "a@example.com", "sí")["case"]


def test_the_shop_asks_a_person_when_unsure(visit, tmp_path):
    reply = visit("shop")("cambiar el correo")
    assert reply["outcome"] == "handoff" and reply["ticket"]["status"] == "waiting"


def test_the_town_hall(visit):
    say = visit("town_hall")
    assert len(list((EXAMPLES / "town_hall/config/domains").glob("*.toml"))) == 17
    where = say("hola, ¿dónde queda la municipalidad?")
    assert "avenida de los Fresnos 120" in where["response"]
    assert where["sources"][0]["source"] == "informacion"

    menu = say("¿Hay turnos o citas disponibles?")
    assert (menu["domain"], menu["options"]) == ("citas", ["Agendar una cita"])
    assert say("quiero agendar una cita en Tesorería")["procedure"]["entries"] == []
    appointment = ["¿Hay turnos o citas disponibles?", "1", "tesorería"]
    assert "no es día hábil" in say(*appointment, "el sábado")["response"]
    booked = say(*appointment, "el viernes", "Vecina de Prueba", "5555550100", "sí")
    assert "Presente su folio el viernes 15 de enero de 2027" in booked["response"]

    renewed = say(
        "quiero renovar mi licencia de moto", "BOXW310820HNERXN09", "Vecino de Prueba", "1"
    )
    assert "Pague $500" in renewed["response"] and renewed["case"]["due"] == "2027-01-18"
