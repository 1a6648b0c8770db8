"""Questions to the process table that do not simply name a process and a column."""

import pytest

from appliance.turn.assistant import Assistant

TABLE = """proceso_id,nombre_proceso,area_responsable,tiempo_promedio_resolucion,canal_atencion,nivel_criticidad
P-01,Inversiones a plazo,Captación,35 minutos,Sucursal,Media
P-02,Reposición de tarjetas,Medios de Pago,5 días hábiles,Aplicación móvil,Alta
P-03,Cambio de canal de avisos,Banca Digital,2 horas,Teléfono,Baja
"""  # noqa: E501


@pytest.fixture
def ask(make_site, models, talk):
    assistant = Assistant(make_site({"corpus/procesos.csv": TABLE}), models)
    return lambda *texts: talk(assistant, *texts).reply


def test_a_word_in_the_name_of_a_process_asks_for_no_column(ask):
    for text in ("¿Y una inversión a plazo?", "¿Hay cambio de canal de avisos?"):
        assert ask(text).outcome != "answer", text
    assert "35 minutos" in ask("¿Cuánto tarda una inversión a plazo?").response


def test_an_id_alone_is_answered_with_its_process(ask):
    for text in ("¿Qué proceso es el P-02?", "q es el p-02"):
        assert "Reposición de tarjetas" in ask(text).response, text
    for text in ("¿Cuánto cuesta el P-02?", "¿Cómo se tramita el P-02?", "¿Se pide el P-02 aquí?"):
        assert ask(text).outcome != "answer", text


def test_a_story_that_describes_a_process_gets_its_row_and_another_story_does_not(assistant, talk):
    story = "La clienta quiere poner al día su información, que ya está vieja. ¿Qué área ve eso?"
    assert "Actualización de datos — Área responsable" in talk(assistant, story).reply.response
    other = "Una señora quiere rentar una caja de seguridad, ¿qué área ve eso?"
    assert talk(assistant, other).reply.outcome != "answer"
