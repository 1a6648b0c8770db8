import pytest

from appliance.flows.intent import read_intent


@pytest.mark.parametrize(
    ("text", "flow"),
    [
        ("quiero levantar una aclaración", "aclaracion"),
        ("Levantar una aclaración", "aclaracion"),
        ("hola, levanta una aclaracion por favor", "aclaracion"),
        ("Le cobraron algo que no compró. Necesito abrir una aclaración por $900", "aclaracion"),
        ("el cliente quiere cancelar su tarjeta de crédito", "cancelacion"),
        ("vamos a dar de baja la cuenta", "cancelacion"),
        ("necesito actualizar los datos de una clienta", "actualizacion"),
        ("quiero reportar una falla", "incidencia"),
        ("quiero reclamar un cobro indebido", None),
    ],
)
def test_a_request_names_its_procedure_or_leaves_it_to_the_router(flows, context, text, flow):
    intent = read_intent(text, flows.values(), context.vocabulary)
    assert intent and (intent.flow and intent.flow.id) == flow


@pytest.mark.parametrize(
    "text",
    [
        "¿Cómo se levanta una aclaración?",
        "como se cancela una tarjeta",
        "quiero saber cómo levantar una aclaración",
        "El cliente quiere cancelar su tarjeta. ¿Qué le pido?",
        "necesito cancelar una cuenta de un fallecido q papeles pido",
        "el cliente quiere cancelar su tarjeta y tiene saldo a favor se lo devuelvo en efectivo",
        "el cliente quiere cancelar su cuenta le cobro algo",
        "si quiero cancelar una cuenta me cobran",
        "no quiero levantar una aclaración",
        "cancelar tarjeta con saldo",
        "Cancelación de productos",
        "quiero cancelar Netflix",
    ],
)
def test_questions_and_stories_start_nothing(flows, context, text):
    assert read_intent(text, flows.values(), context.vocabulary) is None
