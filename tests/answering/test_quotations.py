"""What a reply quotes, on small sites with no configuration."""

from dataclasses import replace

import pytest

from appliance.access.principal import COMMAND_LINE
from appliance.errors import ApplianceError
from appliance.settings.site import load_site
from appliance.turn.assistant import Assistant
from appliance.turn.citations import citations

BOXES = """# Política de cajas de seguridad

Versión: 1

Fecha de vigencia: 1 de marzo de 2025

## Acceso

El cliente puede visitar su caja de seguridad hasta cuatro veces al mes.
Sin embargo, los notarios en diligencia no tienen límite.

## Llaves

La reposición de una llave extraviada de la caja de seguridad cuesta $900.

## Contenido

Queda prohibido guardar alimentos, armas o sustancias inflamables.
"""
CIRCULAR = """# Circular de tarifas

Fecha de vigencia: 1 de junio de 2026

La reposición de una llave extraviada de la caja de seguridad cuesta {price}.

El duplicado de un estado de cuenta cuesta $40.
"""
KEY = "¿Cuánto cuesta la reposición de una llave extraviada de la caja de seguridad?"


@pytest.fixture
def ask(make_site, models, talk):
    return lambda files, text: talk(Assistant(make_site(files), models), text).reply


def test_the_exception_comes_with_its_rule(ask):
    reply = ask({"corpus/cajas.md": BOXES}, "¿Cuántas veces al mes se puede visitar la caja?")
    assert "cuatro veces" in reply.response and "notarios" in reply.response
    assert all(source.content in BOXES for source in reply.sources)


def test_documents_that_differ_are_both_shown_with_their_dates(ask):
    files = {"corpus/cajas.md": BOXES, "corpus/circular.md": CIRCULAR.format(price="$1,200")}
    response = ask(files, KEY).response
    for text in ("valores distintos", "$900", "01/03/2025", "$1,200", "01/06/2026"):
        assert text in response


def test_a_source_that_differs_is_cited_with_its_own_score(make_site, models, talk):
    files = {"corpus/cajas.md": BOXES, "corpus/circular.md": CIRCULAR.format(price="$1,200")}
    assistant = Assistant(make_site(files), models)
    (finding,) = talk(assistant, KEY).findings
    doubtful = replace(finding, rivals=dict.fromkeys(finding.rivals, 0.5))
    first, *_, last = citations([doubtful], assistant.view(COMMAND_LINE, assistant.site.today()))
    assert (first.score, last.score) == (round(finding.probability, 3), 0.5)
    assert first.source != last.source


def test_documents_that_agree_are_no_conflict(ask):
    files = {"corpus/cajas.md": BOXES, "corpus/circular.md": CIRCULAR.format(price="$900.00")}
    response = ask(files, KEY).response
    assert "$900" in response and "valores distintos" not in response


def test_a_table_that_differs_from_its_policy_is_shown_with_it(ask):
    header = "proceso_id,nombre_proceso,area_responsable,tiempo_promedio_resolucion"
    policy = "\n## Plazo\n\nEl tiempo promedio de resolución de una caja de seguridad es de 9 días."
    files = {
        "corpus/cajas.md": BOXES + policy,
        "corpus/procesos.csv": f"{header},canal_atencion,nivel_criticidad\n"
        "P1,Cajas de seguridad,Bóveda,4 días,Sucursal,Baja\n",
    }
    reply = ask(files, "¿Cuál es el tiempo promedio de resolución de cajas de seguridad?")
    assert reply.tool_used == "hybrid"
    assert all(text in reply.response for text in ("valores distintos", "4 días", "9 días"))


def test_a_value_that_the_subject_lacks_is_not_answered(ask):
    reply = ask({"corpus/cajas.md": BOXES}, "¿A qué teléfono se reporta una llave extraviada?")
    assert (reply.outcome, reply.sources) == ("no_information", ())


def test_the_floor_can_be_raised_but_not_lowered(make_site, models, talk, monkeypatch):
    root = make_site({"corpus/cajas.md": BOXES}).root
    assert talk(Assistant(load_site(root), models), KEY).reply.outcome == "answer"
    monkeypatch.setenv("APPLIANCE_ANSWERS_FLOOR", "1")
    assert talk(Assistant(load_site(root), models), KEY).reply.outcome == "no_information"
    monkeypatch.setenv("APPLIANCE_ANSWERS_FLOOR", "0.69")
    with pytest.raises(ApplianceError, match=r"answers\.floor"):
        load_site(root)


def test_a_reply_quotes_one_domain_though_another_says_the_same(ask):
    rule = "La reposición de una llave extraviada cuesta $900."
    files = {}
    for name in ("cajas", "casilleros"):
        files[f"corpus/{name}.md"] = f"# Política de {name}\n\n{rule}\n"
        files[f"config/domains/{name}.toml"] = f'documents = ["{name}.md"]\n'
    reply = ask(files, "¿Cuánto cuesta la reposición de una llave extraviada?")
    assert [source.source for source in reply.sources] == [reply.domain]


def test_a_story_that_has_nothing_to_do_with_the_question_changes_no_answer(ask):
    story = "Hoy amaneció lloviendo y mi compañero llegó tarde porque no pasaba el camión. "
    assert "$900" in ask({"corpus/cajas.md": BOXES}, story + KEY).response
