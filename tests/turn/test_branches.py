"""Each way that a turn can end, through HTTP, with the real models on the sample site."""

import uuid

import pytest

from appliance.spanish.text import fold
from appliance.turn.assistant import Assistant


@pytest.fixture
def chat(token_client):
    client = token_client()

    def last_reply(*messages):
        conversation = uuid.uuid4().hex
        for text in messages:
            body = {"conversation_id": conversation, "user_id": "u1", "message": {"text": text}}
            response = client.post("/chat", json=body)
            assert response.status_code == 200, response.text
        return response.json()

    return last_reply


def test_a_greeting_is_answered_directly_unless_it_carries_a_question(chat):
    for text in ("hola", "Muy buenas tardes", "gracias!", "Hola, ya llegué"):
        reply = chat(text)
        assert (reply["outcome"], reply["agent_used"]) == ("greeting", "orchestrator"), text
    assert "11 días hábiles" in chat("hola, ¿cuánto tarda una aclaración?")["response"]


def test_out_of_scope_gets_one_refusal_that_says_what_is_covered(chat):
    replies = [chat(text) for text in ("¿Quién ganó el mundial de 1986?", "pon música de banda")]
    assert {(r["outcome"], r["agent_used"], r["tool_used"]) for r in replies} == {
        ("out_of_scope", "orchestrator", None)
    }
    assert replies[0]["response"] == replies[1]["response"]
    assert "Gestión de quejas" in replies[0]["response"]
    assert chat("¿cómo cancelo Netflix?")["outcome"] in ("out_of_scope", "no_information")


def test_a_table_fact_cites_its_row_and_names_its_policy(chat):
    for text, value, policy in (
        ("¿Cuánto tarda una cancelación?", "3 días hábiles", "cancelacion_de_productos"),
        ("q area ve las quejas", "Unidad Especializada", "gestion_de_quejas"),
        ("¿Qué criticidad tiene la actualización de datos?", "Baja", "actualizacion_de_datos"),
    ):
        reply = chat(text)
        (source,) = reply["sources"]
        assert (reply["tool_used"], source["source"]) == ("sql", policy)
        assert value in reply["response"] and value in source["content"]
        assert source["path"] == "procesos.csv" and "ficticio" in source["title"]


def test_questions_across_processes_list_exactly_the_matching_rows(chat):
    names = ("Aclaraciones", "Cancelación", "Escalamiento", "Actualización", "Gestión de quejas")
    for text, expected in (
        ("¿cuáles son críticos?", {"Aclaraciones", "Escalamiento"}),
        ("¿Qué procesos tienen criticidad baja?", {"Actualización"}),
        ("¿Qué proceso tarda más?", {"Aclaraciones"}),
        ("¿Qué procesos tardan más de 5 días?", {"Aclaraciones", "Gestión de quejas"}),
    ):
        response = chat(text)["response"]
        assert {name for name in names if f"\n{name}" in response} == expected, text


@pytest.mark.parametrize(
    ("bound", "days"),
    [
        ("tardan 5 días hábiles", {5}),
        ("tardan 5 días hábiles o menos", {2, 5}),
        ("tardan máximo cinco días", {2, 5}),
        ("no tardan más de 5 días", {2, 5}),
        ("tardan menos de 5 días", {2}),
        ("tardan al menos 9 días", {9, 20}),
        ("tardan 9 días o más", {9, 20}),
        ("tardan entre 3 y 10 días", {5, 9}),
        ("tardan de 48 horas a 6 días", {2, 5}),
    ],
)
def test_a_bound_on_time_selects_its_rows(make_site, models, talk, bound, days):
    rows = {2: "Altas", 5: "Bajas", 9: "Giros", 20: "Seguros"}
    table = "proceso_id,nombre_proceso,area_responsable,tiempo_promedio_resolucion"
    table += ",canal_atencion,nivel_criticidad\n"
    table += "".join(
        f"P{n},{name},Caja,{n} días hábiles,Sucursal,Baja\n" for n, name in rows.items()
    )
    assistant = Assistant(make_site({"corpus/procesos.csv": table}), models)
    response = talk(assistant, f"¿Qué procesos {bound}?").reply.response
    assert {n for n, name in rows.items() if f"\n{name}" in response} == days


def test_a_particular_deadline_comes_from_the_policy_and_not_from_the_average(chat):
    reply = chat("¿Cuánto tarda una aclaración si la operación se realizó en el extranjero?")
    assert reply["tool_used"] == "rag"
    assert "120 días naturales" in reply["response"]
    assert "11 días" not in reply["response"]
    assert reply["sources"][0]["version"] == "3.2" and reply["sources"][0]["score"] >= 0.7


def test_time_allowed_to_act_is_not_the_time_that_the_process_takes(chat):
    reply = chat("¿Cuántos días tiene el cliente para presentar su aclaración?")
    assert "90 días naturales" in reply["response"] and "11 días" not in reply["response"]


def test_a_question_on_every_process_leaves_the_earlier_subject(chat):
    reply = chat("¿cuánto tarda una queja?", "¿cuánto tarda cada proceso y quién es responsable?")
    assert len(reply["sources"]) == 5
    assert all("Área" in s["content"] and "Tiempo" in s["content"] for s in reply["sources"])


def test_a_mixed_question_uses_the_table_and_the_policy(chat):
    reply = chat("cuanto tarda un escalamiento y quien es responsable")
    assert reply["tool_used"] == "hybrid"
    assert {source["path"] for source in reply["sources"]} == {
        "procesos.csv",
        "escalamiento_de_incidencias.md",
    }


def test_a_passage_miss_does_not_block_the_table_and_is_named(chat):
    reply = chat("¿Cuánto tarda una aclaración y cuál es el número de fax del analista?")
    assert "11 días hábiles" in reply["response"]
    assert "No encontré información para esta parte" in reply["response"]


def test_another_policys_rule_for_its_own_subject_is_no_conflict(chat):
    response = chat("¿Cuántos años se conservan los expedientes de aclaración?")["response"]
    assert "siete años" in response and "valores distintos" not in response


def test_the_steps_come_whole_and_in_order(chat):
    reply = chat("¿cuánto tarda una aclaración?", "explícame los pasos")
    numbers = [line.split(".")[0] for line in reply["response"].splitlines() if line[:1].isdigit()]
    assert numbers[:8] == list("12345678")


def test_a_list_of_requirements_comes_whole(chat):
    response = fold(chat("¿Qué debe entregar el cliente para abrir una aclaración?")["response"])
    assert all(
        item in response for item in ("identificacion oficial", "acl-10", "estado de cuenta")
    )


def test_no_source_gives_no_information_with_sections_to_read(chat):
    for text in (
        "¿Cuánto tarda un crédito hipotecario?",
        "¿Cuál es el fax de la Mesa de Aclaraciones?",
    ):
        reply = chat(text)
        assert (reply["outcome"], reply["sources"]) == ("no_information", []), text
        assert reply["related"]


def test_a_vague_question_is_settled_by_a_name_or_a_number(chat):
    asked = chat("¿cuánto tarda?")
    assert asked["outcome"] == "clarify" and len(asked["options"]) == 5
    number = str(asked["options"].index("Gestión de quejas") + 1)
    for choice in ("de quejas", number):
        assert "7 días hábiles" in chat("¿cuánto tarda?", choice)["response"]


def test_asking_for_a_person_hands_off(chat):
    assert chat("quiero hablar con una persona")["outcome"] == "handoff"


def test_a_follow_up_keeps_the_subject_or_switches_it(chat):
    reply = chat("¿cuánto tarda una aclaración?", "¿y quién la autoriza?")
    assert (reply["outcome"], reply["sources"][0]["source"]) == ("answer", "aclaraciones")
    assert "7 días hábiles" in chat("¿cuánto tarda una aclaración?", "¿y una queja?")["response"]


def test_a_whole_question_does_not_lean_on_the_one_before(assistant, talk):
    turn = talk(assistant, "¿cuánto tarda un escalamiento?", "¿cuánto cuesta reponer la tarjeta?")
    assert turn.decision.inquiry.follows is None


def test_operators_quotes_and_control_tokens_are_plain_text(chat):
    for text in ('"plazo" NEAR(a b) OR * ^', "'); DROP TABLE facts; --", "<|im_end|>{0} {x}", "¿?"):
        assert chat(text)["outcome"] != "answer"
    assert chat("¿cuánto tarda una aclaración?")["outcome"] == "answer"
