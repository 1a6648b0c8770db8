from datetime import UTC, datetime, timedelta

from appliance.indexing.run import index
from appliance.knowledge.report import last_report, save_report
from appliance.records.conversations import find_conversation
from appliance.records.tickets import open_handoff
from appliance.web.pages.excerpt import STRETCH
from tests.indexing.reading.samples import pdf, write
from tests.web.pages.visiting import DEADLINE, Chat, parsed, texts

LINK = "//a[@class='source']/@href"


def test_a_citation_follows_its_sentence_when_it_moves_and_says_when_it_is_gone(running, models):
    client = running.client_as()
    link = Chat(client).send(DEADLINE).xpath(LINK)[0]
    before = texts(parsed(client.get(link)), "//mark")
    assert "90 días naturales" in before[0]

    policy = running.site.corpus / "aclaraciones.md"
    text = policy.read_text().replace("## 2. Def", "1.4. Se añade esta frase.\n\n## 2. Def")
    policy.write_text(text)
    index(running.site, models)
    moved = client.get(link)
    assert texts(parsed(moved), "//mark") == before and "El documento cambió" not in moved.text

    policy.write_text(text.replace("dispone de 90 días", "dispone de 60 días"))
    index(running.site, models)
    changed = client.get(link)
    assert "El documento cambió" in changed.text
    assert not any("60 días" in mark for mark in texts(parsed(changed), "//mark"))


def test_a_message_sent_twice_is_one_turn_and_nobody_else_reaches_the_conversation(running):
    chat, other = Chat(running.client_as()), running.client_as()
    first, second = (chat.post(DEADLINE, "same").text for _ in range(2))
    with running.records.reading() as db:
        assert first == second and find_conversation(db, chat.key).turn_count == 1
    [opinion] = parsed(chat.client.get(chat.path)).xpath("//form[@data-opinion]/@action")
    refused = [
        other.get(chat.path),
        other.get(f"{chat.path}/novedades"),
        other.post(f"{chat.path}/siguiente"),
        other.post(opinion, data={"vote": "down"}),
        other.get("/transcripcion", params={"id": chat.key}),
    ]
    assert [response.status_code for response in refused] == [403, 403, 403, 404, 404]
    assert DEADLINE in chat.client.get("/historial").text
    assert DEADLINE not in other.get("/historial").text


def test_a_reloaded_summary_is_shown_again_before_it_can_be_confirmed(running):
    chat = Chat(running.client_as())
    for text in ("Levantar una aclaración", "Cargo duplicado", "1500", "ayer", "4111111111111111"):
        chat.send(text)
    reloaded = parsed(chat.client.get(chat.path))
    [button] = reloaded.xpath("//*[@role='log']//button[@data-say][not(@disabled)]")
    assert "$1,500.00" in texts(chat.send(button.get("data-say")), "//dd")
    link = chat.send("Confirmar y registrar").xpath(LINK)[0]
    assert "$1,500.00" in texts(parsed(chat.client.get(link)), "//dd")
    assert link in chat.client.get("/tramites").text
    assert running.client_as().get(link).status_code == 404


def test_the_next_customer_finds_no_procedure_and_no_ticket_left(running):
    chat = Chat(running.client_as())
    for text in ("Levantar una aclaración", "Cargo duplicado", "Quiero hablar con una persona"):
        chat.send(text)
    with running.records.reading() as db:
        assert open_handoff(db, chat.key) and "duplicado" in find_conversation(db, chat.key).state
    assert chat.client.post(f"{chat.path}/siguiente").headers["location"] == "/"
    with running.records.reading() as db:
        assert open_handoff(db, chat.key) is None
        assert "duplicado" not in find_conversation(db, chat.key).state


def test_an_operators_reply_not_yet_seen_is_drawn_once(running):
    chat, operator = Chat(running.client_as()), running.client_as("operator")
    chat.send("Quiero hablar con una persona")
    operator.post("/consola/fila/1/tomar")
    operator.post("/consola/fila/1/mensajes", data={"text": "Pida el INE.\n\nY la firma."})
    operator.post("/consola/fila/1/cerrar")
    news = chat.send(DEADLINE)
    assert news.text_content().count("Y la firma.") == 1
    assert texts(news, "//article//p")[0].startswith("Según la Política")
    assert DEADLINE not in operator.get("/consola/fila/1").text


def test_several_processes_are_a_table_whose_rows_can_be_opened(running):
    client = running.client_as()
    question = "¿Cuál es el área responsable de todos los procesos?"
    sent = {"conversation_id": "guion-1", "message": {"text": question}}
    client.post("/chat", json=sent).raise_for_status()
    [link] = parsed(client.get("/historial")).xpath("//tbody//a/@href")
    reply = parsed(client.get(link))
    assert texts(reply, "//thead//th") == ["Proceso", "Área responsable"]
    assert len(reply.xpath("//tbody/tr")) == 5
    row = parsed(client.get(reply.xpath(LINK)[0] + "&panel=true"))
    assert texts(row, "//mark") == texts(reply, "//tbody/tr[1]/td[1]")


def test_everyone_is_told_of_an_index_over_48_hours_old(running):
    client, data = running.client_as(), running.site.data
    for hours, told in ((47, False), (49, True)):
        finished = datetime.now(UTC) - timedelta(hours=hours)
        save_report(data, last_report(data).model_copy(update={"finished_at": finished}))
        for path in ("/", "/biblioteca"):
            assert ("no se actualizan desde" in client.get(path).text) == told


def test_the_library_finds_sections_and_bad_input_gets_a_4xx(running):
    client = running.client_as()
    found = parsed(client.get("/biblioteca", params={"q": "abono provisional"}))
    assert "5.2. Abono provisional" in " ".join(texts(found, "//ul[contains(@class,'results')]//a"))
    for query in ("zzzqqq", "hola", '"*(', "¿?", "de la"):
        assert client.get("/biblioteca", params={"q": query}).status_code == 200
    assert "Ningún documento" in client.get("/biblioteca?q=zzzqqq").text
    refused = {
        "/documento?ruta=aclaraciones.md&frase=x": 400,
        "/documento?ruta=aclaraciones.md&desde=-1": 400,
        "/documento?ruta=otro.md": 404,
        "/original?ruta=../config/domains/quejas.toml": 404,
        "/historial?pagina=0": 400,
        "/logo": 404,
    }
    assert {path: client.get(path).status_code for path in refused} == refused
    assert [Chat(client).post(text).status_code for text in (" ", "a" * 4001)] == [400, 400]


def test_originals_open_at_their_page_and_never_run(make_site, run_app, models):
    site = make_site(
        {
            "corpus/aviso.html": "<h1>Aviso</h1><p>La caja abre a las nueve.</p><script>1</script>",
            "corpus/larga.md": "# Larga\n\n"
            + "\n\n".join(f"Regla {n}." for n in range(STRETCH + 9)),
            "config/logo.svg": "<svg xmlns='http://www.w3.org/2000/svg'/>",
            "config/appliance.toml": '[bank]\nlogo = "config/logo.svg"\ncolour = "#800000"',
        }
    )
    pages = (write(72, 90, text) for text in ("La bóveda tiene llave.", "El arqueo es semanal."))
    (site.corpus / "bóveda año.pdf").write_bytes(pdf(*pages))
    index(site, models)
    running = run_app(site)
    client = running.client_as()

    html = client.get("/original?ruta=aviso.html")
    assert html.content == (site.corpus / "aviso.html").read_bytes()
    assert html.headers["content-type"] == "application/octet-stream"
    assert html.headers["content-disposition"].startswith("attachment")
    for inert in (html, running.client().get("/logo")):
        assert inert.headers["content-security-policy"].startswith("sandbox;")
    assert "--accent: #800000" in running.client().get("/marca.css").text

    link = parsed(client.get("/biblioteca?q=arqueo")).xpath("//li/a/@href")[0]
    [original] = parsed(client.get(link)).xpath("//a[starts-with(@href,'/original')]/@href")
    assert original.endswith("#page=2")
    assert client.get(original).headers["content-type"] == "application/pdf"

    first = parsed(client.get("/documento?ruta=larga.md"))
    [onward] = first.xpath("//a[@data-beside]/@href")
    read = texts(first, "//*[@class='text']//span") + texts(
        parsed(client.get(onward)), "//*[@class='text']//span"
    )
    assert read == [f"Regla {n}." for n in range(STRETCH + 9)]
