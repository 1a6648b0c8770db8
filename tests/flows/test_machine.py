from datetime import date

import pytest

CARD = "4111 1111 1111 1111"
FULL = f"cargo duplicado de $1,500 de ayer, tarjeta {CARD}"


def test_a_confirmed_summary_is_submitted_with_its_due_date(counter):
    run = counter("aclaracion")
    summary = run.say("1", "mil quinientos", "ayer", CARD, "no")
    assert "• Monto: $1,500.00" in summary.text
    assert "terminación 1111" in summary.text and "4111" not in summary.text
    assert summary.submission is None
    submission = run.say("sí").submission
    assert submission.values == {
        "tipo": "debito", "monto": "1500.00", "fecha": "2027-01-12",
        "tarjeta": "4111111111111111", "extranjero": "no", "plazo": "20",
    }  # fmt: skip
    # Twenty business days, over the holiday of 1 February.
    assert submission.due == date(2027, 2, 11)


@pytest.mark.parametrize(
    "reply",
    [
        "sí, pero falta algo",
        "¿sí?",
        "no",
        "no confirmo",
        "2",
        "gracias",
        "continuar",
        "1.5",
        "paso 1",
        "quiero confirmar el dato",
        "¿confirmar y registrar?",
    ],
)
def test_only_a_plain_yes_confirms(counter, reply):
    move = counter("aclaracion", FULL).say(reply)
    assert move.submission is None and move.run


@pytest.mark.parametrize(
    "messages",
    [
        ["sí, pero el monto es 2,000"],
        ["me equivoqué, el importe era dos mil"],
        ["corregir el monto", "2000"],
        ["2", "2", "2000"],
        ["no", "monto", "2000"],
    ],
)
def test_a_corrected_value_is_summarised_again(counter, messages):
    run = counter("aclaracion", FULL)
    move = run.say(*messages)
    assert move.progress.status == "confirming" and "$2,000.00" in move.text
    assert run.say("1").submission.values["monto"] == "2000.00"


def test_changing_a_branch_drops_the_values_of_the_other(counter):
    run = counter("aclaracion")
    run.say("1", "100", "ayer", CARD, "sí", "cambiar el tipo a cargo duplicado")
    assert "extranjero" not in run.say("sí").submission.values


def test_going_back_asks_the_step_before(counter):
    run = counter("aclaracion")
    assert run.say("1", "100", "atrás").progress.field == "monto"
    assert run.say("atrás").progress.field == "tipo"
    assert "Aún no hay datos" in run.say("atrás").text


def test_a_description_is_not_taken_for_a_command_or_a_question(counter):
    for story in (
        "cuando llegó le dijeron que no podía cancelar",
        "le gritó «¿qué quiere?» en la caja 2",
        "hay que esperar dos horas en la fila",
        "el nombre es distinto en su tarjeta",
        "pidió hablar con un supervisor y nadie salió a atenderla",
    ):
        move = counter("queja").say("1", "Cliente de Prueba", "5555550100", "ayer", story)
        assert move.run.values["relato"] == story


@pytest.mark.parametrize("question", ["¿aplica para 500 pesos?", "y cuanto tarda el dictamen"])
def test_a_question_leaves_the_step_waiting(counter, question):
    move = counter("aclaracion").say("1", question)
    assert (move.yields, move.progress.field, move.run.failures) == ("question", "monto", 0)


def test_repeated_failure_offers_a_person_and_still_takes_the_value(counter):
    run = counter("aclaracion")
    assert "Hablar con una persona" not in run.say("1", "x", "x").options
    assert run.say("x").options[0] == "Hablar con una persona"
    assert run.say("$80").run.values["monto"] == "80.00"
    assert run.say("x", "x", "x", "1").yields == "person"


def test_remembered_values_wait_for_a_yes(counter):
    for reply, field in (("sí", "fecha"), ("no", "monto")):
        run = counter("aclaracion", "cargo duplicado", remembered={"monto": "900.00"})
        assert "$900.00" in run.move.text and "monto" not in run.move.run.values
        assert run.say(reply).progress.field == field


def test_after_five_idle_minutes_a_yes_confirms_nothing(counter):
    run = counter("aclaracion", FULL)
    run.wait(5)
    move = run.say("sí")
    assert move.progress.status == "paused" and "1,500" not in move.text
    assert run.say("1").progress.status == "confirming"
    assert run.say("sí").submission


def test_an_idle_procedure_steps_aside_until_asked_for(counter):
    run = counter("aclaracion", "cargo duplicado")
    run.wait(6)
    assert "monto" not in run.say("500").run.values
    assert [run.say(text).yields for text in ("otra cosa", "sí", "1")] == ["message"] * 3
    assert run.say("continuar").progress.field == "monto"


def test_an_unanswered_offer_to_resume_is_made_again(counter):
    run = counter("aclaracion", FULL)
    for reply in ("sí", "1"):
        run.wait(5)
        assert run.say(reply).progress.status == "paused"


def test_a_greeting_is_neither_a_value_nor_a_failure(counter):
    move = counter("queja").say("1", "hola", "gracias", "buenos días")
    assert (move.progress.field, move.run.failures) == ("nombre", 0)


def test_a_stop_can_be_corrected_or_left(counter):
    run = counter("aclaracion")
    assert run.say("3", "100", "1/1/2026").progress.status == "stopped"
    assert run.say("la fecha es 1/1/2027").progress.field == "tarjeta"
    move = counter("incidencia").say("1", "gracias")
    assert (move.run, move.yields) == (None, "message")


def test_a_lookup_reads_the_process_table(counter):
    move = counter("incidencia").say(
        "s3", "Centro, caja 2", "no imprime desde las 9", "caja 2, 4410"
    )
    assert "• Área responsable: Soporte" in move.text


def test_a_skipped_value_can_choose_a_branch(counter):
    assert counter("queja").say("1", "Cliente de Prueba", "omitir").progress.field == "correo"
