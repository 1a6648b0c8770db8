import sqlite3
from contextlib import closing

import pytest

from appliance.evaluation.cases import read_cases
from appliance.evaluation.gap_topics import group_gaps
from appliance.indexing.withdrawing import withdraw
from appliance.knowledge.report import Failure, Remark, last_report, save_report
from appliance.records.audit import entries
from appliance.records.tickets import Ticket, add_ticket
from tests.web.pages.visiting import DEADLINE, UNANSWERABLE, Chat, parsed, texts

VAULT = "¿Cada cuántos días se cambia la combinación de la bóveda?"
LIMITED = {
    "corpus/caja.md": "# Manual de caja\n\n## Arqueo\n\nEl arqueo de caja se hace cada día.",
    "corpus/seguridad/claves.md": (
        "# Manual reservado\n\n## Combinación\n\n"
        "La combinación de la bóveda se cambia cada 37 días."
    ),
    "corpus/seguridad/roto.pdf": "no es un PDF",
    "config/appliance.toml": '[access.folders]\nseguridad = ["seguridad"]',
}


def audited(running, action):
    with running.records.reading() as db:
        return len(db.execute(entries.select().where(entries.c.action == action)).all())


def test_each_role_opens_the_pages_in_its_menu_and_no_other(running):
    expected = {
        "employee": set(),
        "operator": {"fila"},
        "owner": {"indicadores", "vacios", "turnos", "pruebas", "documentos"},
        "auditor": {"indicadores", "turnos", "pruebas", "documentos"},
        "admin": {"indicadores", "pruebas", "documentos"},
    }
    every = set().union(*expected.values())
    for role, pages in expected.items():
        client = running.client_as(role)
        menu = parsed(client.get("/")).xpath("//nav/a[starts-with(@href,'/consola')]/@href")
        assert {path.rpartition("/")[2] for path in menu} == pages
        statuses = {name: client.get(f"/consola/{name}").status_code for name in every}
        assert statuses == {name: 200 if name in pages else 403 for name in every}


def test_the_sandbox_runs_a_whole_procedure_and_writes_nothing(running):
    def contents():
        with closing(sqlite3.connect(running.records.path)) as db:
            return [line for line in db.iterdump() if '"sessions"' not in line]

    owner, other = running.client_as("owner"), running.client_as("owner")
    before, carried = contents(), ""
    script = ("Levantar una aclaración", "3", "1500", "ayer", "4111111111111111", "sí")
    for text in (*script, "Quiero hablar con una persona"):
        response = owner.post("/consola/pruebas", data={"text": text, "carried": carried})
        [carried] = parsed(response).xpath("//input[@name='carried']/@value")
        assert ("Efecto simulado" in response.text) == (text not in script[:-1])
    assert contents() == before
    borrowed = other.post("/consola/pruebas", data={"text": "sí", "carried": carried})
    assert borrowed.status_code == 400


def test_a_gap_becomes_a_case_that_the_evaluation_reads(running, models, tmp_path):
    teller, owner = running.client_as(name="caja1"), running.client_as("owner")
    for _ in range(2):
        Chat(teller).send(UNANSWERABLE)
    trace = Chat(teller).rated(DEADLINE, "down", "Dijo otra cosa al 4111 1111 1111 1111")
    group_gaps(running.records, models.embedder)
    rows = parsed(owner.get("/consola/vacios")).xpath("//tbody/tr")
    assert [texts(row, "*")[:4] for row in rows] == [
        ["2", UNANSWERABLE, "2", "0"],
        ["1", DEADLINE, "0", "1"],
    ]

    turn = owner.get(f"/consola/turnos/{trace}")
    assert "Dijo otra cosa" in turn.text and "4111 1111" not in turn.text
    assert "90 días naturales" in texts(parsed(turn), "//tr[@class='chosen']")[0]
    assert audited(running, "conversation.read") == 1
    for query, count in (("", 3), ("q=CAJA1&resultado=answer", 1), (f"q={trace}", 1), ("q=x", 0)):
        assert len(parsed(owner.get(f"/consola/turnos?{query}")).xpath("//tbody/tr")) == count

    form = {"turns": DEADLINE, "outcome": "answer", "path": "aclaraciones.md"}
    assert owner.post("/consola/casos", data=form).status_code == 400
    owner.post("/consola/casos", data=form | {"contains": "90 días | noventa\r\n\r\ncorte"})
    (tmp_path / "casos.jsonl").write_bytes(owner.get("/consola/casos.jsonl").content)
    [case] = read_cases(tmp_path / "casos.jsonl")
    assert (case.turns, case.source) == ((DEADLINE,), "aclaraciones")
    assert case.contains == (("90 días", "noventa"), ("corte",))
    [remove] = parsed(owner.get("/consola/casos")).xpath("//td/form/@action")
    owner.post(remove)
    assert owner.get("/consola/casos.jsonl").text == ""

    figures = texts(parsed(owner.get("/consola/indicadores")), "//dl//dd[1]")
    assert figures[0] == "3" and figures[-1] == "0 %"


def test_a_ticket_has_one_operator_and_idle_polls_are_not_readings(running):
    Chat(running.client_as()).send("Quiero hablar con una persona")
    first, second = running.client_as("operator", name="mesa1"), running.client_as("operator")
    assert first.post("/consola/fila/1/tomar").status_code == 303
    late = second.post("/consola/fila/1/tomar")
    assert late.status_code == 409 and "La atiende mesa1" in late.text
    assert second.post("/consola/fila/1/mensajes", data={"text": "Hola"}).status_code == 409
    [poll] = parsed(first.get("/consola/fila/1")).xpath("//@data-live")
    readings = audited(running, "conversation.read")
    assert first.post(poll).status_code == 204
    assert audited(running, "conversation.read") == readings == 2


def test_a_failed_delivery_shows_its_case_to_the_operator(running):
    chat = Chat(running.client_as())
    for text in ("Levantar una aclaración", "3", "1500", "ayer", "4111111111111111"):
        chat.send(text)
    folio = texts(chat.send("sí"), "//a/span/b")[0]
    ticket = Ticket(
        kind="delivery", queue="general", conversation_id=None, user_id="x", reason="", folio=folio
    )
    with running.records.writing() as db:
        add_ticket(db, ticket)
    shown = texts(parsed(running.client_as("operator").get("/consola/fila/1")), "//dd")
    assert {folio, "$1,500.00"} <= set(shown) and audited(running, "case.read") == 1


def test_the_documents_page_shows_a_withdrawal_a_warning_and_a_failed_run(running):
    site, report = running.site, last_report(running.site.data)
    withdraw(site, "aclaraciones.md")
    trouble = {
        "failure": Failure(at=report.finished_at, cause="The disk is full."),
        "warnings": (Remark(path="gestion_de_quejas.md", text="It has two dates."),),
    }
    save_report(site.data, report.model_copy(update=trouble))
    shown = parsed(running.client_as("admin").get("/consola/documentos"))
    assert texts(shown, "//*[@lang='en']") == ["The disk is full.", "It has two dates."]
    row = texts(shown, "//tr[contains(., 'aclaraciones.md')]/td")
    assert row == ["3.2", "01/03/2026", "01/03/2026", "—", "Retirado"]


@pytest.fixture
def limited(make_site, run_app):
    return run_app(make_site(LIMITED))


def test_no_page_shows_anything_from_a_closed_folder(limited, models):
    roles = ("operator", "owner", "auditor")
    inside, outside = limited.client_as(*roles, groups=["seguridad"]), limited.client_as(*roles)
    chat = Chat(inside)
    trace = chat.rated(VAULT, "down", "No son 37 días")
    chat.send("Quiero hablar con una persona")
    group_gaps(limited.records, models.embedder)
    case = {"turns": VAULT, "outcome": "answer", "path": "seguridad/claves.md"}
    inside.post("/consola/casos", data=case | {"contains": "37 días"})
    secrets = ("37 días", "reservado", "seguridad/", "claves.md")
    paths = (
        "/biblioteca",
        "/biblioteca?q=combinación",
        "/documento?ruta=seguridad/claves.md",
        "/original?ruta=seguridad/claves.md",
        f"/consola/turnos/{trace}",
        f"/transcripcion?id={chat.key}",
        "/consola/fila/1",
        "/consola/documentos",
        "/consola/casos",
        "/consola/casos.jsonl",
    )
    for path in paths:
        assert any(secret in inside.get(path).text for secret in secrets), path
        refusal = outside.get(path)
        assert refusal.status_code in (200, 404), path
        assert not any(secret in refusal.text for secret in secrets), path
    assert VAULT in inside.get("/consola/vacios").text
    assert VAULT not in outside.get("/consola/vacios").text
    assert "roto.pdf" in inside.get("/consola/documentos").text
    tried = outside.post("/consola/pruebas", data={"text": VAULT})
    assert tried.status_code == 200 and not any(secret in tried.text for secret in secrets)
