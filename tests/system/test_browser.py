"""The pages in Chromium. Every test also fails on a script error or a request to another origin."""

import pytest
import sqlalchemy as sa
from playwright.sync_api import expect

from appliance.access.accounts import add_account
from appliance.access.principal import COMMAND_LINE
from tests.system.browsing import Person, chromium
from tests.system.test_identity_scans import CURP, jpeg, voter_card
from tests.web.fixtures import PASSWORD
from tests.web.pages.visiting import DEADLINE, UNANSWERABLE

MARKUP = "<img src=x onerror=\"document.title='x'\"><b>negrita</b>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def arrive(browser):
    people = []

    def signed_in(running, name, *roles):
        with running.records.writing() as db:
            add_account(db, COMMAND_LINE, name, PASSWORD, roles)
        people.append(Person(browser, running.url))
        return people[-1].sign_in(name)

    yield signed_in
    for person in people:
        person.context.close()
    assert [(person.outside, person.faults) for person in people] == [([], [])] * len(people)


@pytest.fixture
def teller(arrive, running):
    return arrive(running, "caja1")


def count(running, table):
    with running.records.reading() as db:
        return db.scalar(sa.text(f"SELECT count(*) FROM {table}"))


def tab_to(page, locator, key="Shift+Tab"):
    for _ in range(20):
        page.keyboard.press(key)
        if locator.evaluate("element => element === document.activeElement"):
            return
    raise AssertionError(f"The keyboard does not reach {locator}.")


def test_an_answer_and_its_citation_by_keyboard_alone(teller, running):
    page = teller.page
    assert teller.barriers() == []
    with teller.answered():
        page.keyboard.type(DEADLINE)
        page.keyboard.press("Enter")
    expect(teller.reply).to_contain_text("90 días naturales")
    source = teller.reply.get_by_role("link").first
    tab_to(page, source)
    page.keyboard.press("Enter")
    panel = page.get_by_role("region", name="Documento citado")
    expect(panel.locator("mark").first).to_contain_text("90 días naturales")
    expect(panel.locator("mark").first).to_be_in_viewport()
    expect(panel).to_contain_text("Versión 3.2")
    expect(panel).to_contain_text("01/03/2026")
    assert teller.barriers() == []

    page.set_viewport_size({"width": 768, "height": 1024})
    expect(teller.box).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 768
    assert teller.barriers() == []
    page.keyboard.press("Escape")
    expect(panel).to_be_hidden()
    expect(source).to_be_focused()

    tab_to(page, page.get_by_role("button", name="No sirvió"), "Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Comentario")).to_be_focused()
    page.keyboard.type("Falta un caso")
    page.keyboard.press("Enter")
    expect(teller.box).to_be_focused()
    page.reload()
    expect(page.get_by_role("button", name="No sirvió", pressed=True)).to_be_visible()
    expect(page.get_by_label("Comentario")).to_have_value("Falta un caso")
    page.keyboard.press("Alt+n")
    expect(page.get_by_role("heading", name="¿En qué le ayudo?")).to_be_visible()


def test_steps_are_a_list_that_can_be_copied_and_printed_alone(teller):
    page = teller.page
    teller.context.grant_permissions(["clipboard-read", "clipboard-write"])
    earlier = teller.ask("Buenos días").element_handle()
    steps = teller.ask("¿Cuáles son los pasos para una aclaración?")
    expect(steps.locator("ol > li")).to_have_count(8)
    teller.press("Copiar")
    expect(steps).to_contain_text("Copiado")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "\n8. Notificar el resultado" in copied and "responda con el número" not in copied
    page.evaluate("window.print = () => {}")
    teller.press("Imprimir")
    page.emulate_media(media="print")
    expect(steps.locator("ol")).to_be_visible()
    assert not earlier.is_visible() and not teller.box.is_visible()


def test_a_procedure_with_a_scan_ends_in_a_case(teller, running):
    page = teller.page
    teller.choose("Actualizar datos de un cliente")
    teller.choose("Correo electrónico")
    expect(page.get_by_role("progressbar")).to_have_attribute("value", "1")
    with page.expect_file_chooser() as chooser:
        teller.press("Enviar foto")
    chooser.value.set_files({"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"no image"})
    expect(page.get_by_role("alert")).to_contain_text("Envíe una imagen")
    with teller.answered():
        card = {"name": "b.jpg", "mimeType": "image/jpeg", "buffer": jpeg(voter_card())}
        chooser.value.set_files(card)
    expect(teller.reply).to_contain_text(CURP)
    teller.choose("Sí")
    summary = teller.ask("prueba@bancoejemplo.example")
    expect(summary.get_by_role("definition").filter(has_text=CURP)).to_be_visible()
    assert teller.barriers() == [] and count(running, "cases") == 0
    with teller.answered():
        page.get_by_role("button", name="Confirmar y registrar").dblclick()
    teller.reply.get_by_role("link", name="Ver el comprobante").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Folio DAT-")
    assert teller.barriers() == [] and count(running, "cases") == 1


def test_a_hand_off_is_live_on_both_sides_and_markup_stays_text(teller, arrive, running):
    operator = arrive(running, "mesa1", "operator")
    operator.page.get_by_role("link", name="Fila de atención").click()
    teller.ask(UNANSWERABLE)
    teller.choose("Preguntar a una persona")
    ticket = operator.page.get_by_role("link", name="Solicitud 1")
    expect(ticket).to_be_visible()
    assert operator.barriers() == []
    ticket.click()
    expect(operator.page.get_by_role("log")).to_contain_text(UNANSWERABLE)
    expect(operator.box).to_be_hidden()
    operator.press("Atender")
    operator.type(f"Dígame {MARKUP}")
    expect(teller.page.get_by_text(f"Dígame {MARKUP}")).to_be_visible()
    teller.type(f"Gracias {MARKUP}")
    expect(operator.page.get_by_text(f"Gracias {MARKUP}")).to_be_visible()
    expect(operator.page.get_by_text(f"Dígame {MARKUP}")).to_have_count(1)
    for person in (teller, operator):
        assert person.barriers() == [] and person.page.locator("main img").count() == 0
    operator.press("Cerrar la solicitud")
    expect(teller.page.get_by_text("cerró su solicitud")).to_be_visible()
    expect(teller.page.get_by_role("button", name="Volver al asistente")).to_have_count(0)


def test_a_message_whose_reply_was_lost_survives_a_reload_and_is_answered_once(teller, running):
    page = teller.page
    page.route("**/mensajes?*", lambda route: (route.fetch(), route.abort()), times=1)
    teller.type(DEADLINE)
    expect(page.get_by_role("alert")).to_contain_text("Su mensaje se conserva")
    assert teller.barriers() == []
    teller.box.fill("a medio escribir")
    page.reload()
    expect(teller.box).to_have_value("a medio escribir")
    teller.press("Reenviar")
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.get_by_text("Un momento…")).to_have_count(0)
    expect(page.get_by_role("article")).to_have_count(1)
    expect(page.get_by_text(DEADLINE)).to_have_count(1)
    assert count(running, "turns") == 1


def test_an_ended_session_keeps_the_message_for_its_author_alone(teller, running):
    page = teller.page
    with running.records.writing() as db:
        add_account(db, COMMAND_LINE, "caja2", PASSWORD)
    for name, kept in (("caja1", 1), ("caja2", 0)):
        with running.records.writing() as db:
            db.execute(sa.text("DELETE FROM sessions"))
        teller.type("el cliente espera")
        page.wait_for_url("**/login?*")
        assert teller.barriers() == []
        teller.sign_in(name)
        expect(teller.box).to_be_visible()
        expect(page.get_by_text("el cliente espera")).to_have_count(kept)
    assert "espera" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_the_sandbox_explains_a_reply_and_every_other_page_is_accessible(arrive, running):
    owner = arrive(running, "procesos", "owner", "auditor")
    page = owner.page
    page.get_by_role("link", name="Pruebas").click()
    owner.ask(DEADLINE)
    for heading in ("Decisión", "Etapas", "Candidatos", "Llamadas al modelo"):
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
    expect(page.get_by_role("row").filter(has_text="Citada").first).to_contain_text("90 días")
    owner.ask("Levantar una aclaración")
    expect(owner.choose("Cargo duplicado")).to_contain_text("monto")
    assert owner.barriers() == [] and count(running, "turns") == 0

    page.goto("/")
    owner.ask(UNANSWERABLE)
    page.goto("/consola/vacios")
    for _ in range(100):
        if not page.get_by_text("por agrupar").count():
            break
        page.wait_for_timeout(300)
        page.reload()
    assert owner.barriers() == []
    page.get_by_role("link", name="Crear caso").click()
    assert owner.barriers() == []
    page.get_by_label("El asistente debe").select_option("out_of_scope")
    owner.press("Guardar el caso")
    expect(page.get_by_role("row").filter(has_text=UNANSWERABLE)).to_be_visible()
    for path in (
        *(f"/consola/{name}" for name in ("casos", "indicadores", "turnos", "documentos")),
        *("/biblioteca", "/biblioteca?q=abono", "/documento?ruta=aclaraciones.md", "/tabla?fila=2"),
        *("/historial", "/ayuda", "/no-existe"),
    ):
        page.goto(path)
        assert owner.barriers() == [], path
    page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    assert owner.barriers()[0].startswith("button-name")


def test_a_pale_brand_stays_readable_and_a_documents_markup_stays_text(make_site, run_app, arrive):
    site = make_site(
        {
            "corpus/aviso.txt": f"Aviso de cajas\n\nEl arqueo se anota como {MARKUP} en el libro.",
            "config/appliance.toml": '[bank]\nname = "Caja <Sol>"\ncolour = "#ffd400"',
        }
    )
    teller = arrive(run_app(site), "caja1")
    page = teller.page
    expect(page).to_have_title("Asistente · Caja <Sol>")
    assert teller.barriers() == []
    page.goto("/biblioteca?q=arqueo")
    expect(page.get_by_role("listitem").last).to_contain_text(MARKUP)
    page.get_by_role("listitem").last.get_by_role("link").click()
    expect(page.locator("mark")).to_contain_text(MARKUP)
    assert teller.barriers() == [] and page.locator("main img").count() == 0
