import pytest

from appliance.flows.definition import Collect
from appliance.flows.mentions import mentioned
from appliance.flows.validators import Rejection, read_value

PAST, FUTURE = {"when": "past"}, {"when": "future"}
OPTIONS = {
    "options": [
        {"value": "debito", "label": "Tarjeta de débito"},
        {"value": "credito", "label": "Tarjeta de crédito"},
        {"value": "cheques", "label": "Cuenta de cheques", "words": ["chequera"]},
    ]
}


def step(kind, more):
    return Collect(do="collect", id="dato", type=kind, label="Dato", ask="¿Dato?", **more)


@pytest.mark.parametrize(
    ("kind", "more", "typed", "value"),
    [
        ("amount", {}, "mil quinientos", "1500.00"),
        ("amount", {}, "fueron $1,500 el 3 de enero", "1500.00"),
        ("date", PAST, "ayer en la mañana", "2027-01-12"),
        ("date", PAST, "antier", "2027-01-11"),
        ("date", PAST, "3 de enero", "2027-01-03"),
        ("date", PAST, "el veinte de diciembre", "2026-12-20"),
        ("date", PAST, "primero de ene", "2027-01-01"),
        ("date", PAST, "28/12", "2026-12-28"),
        ("date", PAST, "14/05/85", "1985-05-14"),
        ("date", PAST, "3 de enero del año pasado", "2026-01-03"),
        ("date", PAST, "el viernes", "2027-01-08"),
        ("date", PAST, "el miércoles pasado", "2027-01-06"),
        ("date", PAST, "el lunes 4", "2027-01-04"),
        ("date", PAST, "el lunes de la semana pasada", "2027-01-04"),
        ("date", PAST, "hace dos semanas", "2026-12-30"),
        ("date", FUTURE, "el viernes", "2027-01-15"),
        ("date", FUTURE, "3 de enero", "2028-01-03"),
        ("date", FUTURE, "29 de febrero de 2028", "2028-02-29"),
        ("date", FUTURE, "pasado mañana", "2027-01-15"),
        ("choice", OPTIONS, "2", "credito"),
        ("choice", OPTIONS, "la tercera", "cheques"),
        ("choice", OPTIONS, "opción uno", "debito"),
        ("choice", OPTIONS, "la de debito", "debito"),
        ("choice", OPTIONS, "es su chequera", "cheques"),
        ("yes_no", {}, "Sí, claro", "si"),
        ("yes_no", {}, "2", "no"),
        ("yes_no", {}, "no, fue aquí en la ciudad", "no"),
        ("card", {}, "es la 4111 1111 1111 1111", "4111111111111111"),
        ("clabe", {}, "032 180 00011835971 9", "032180000118359719"),
        ("curp", {}, "boxw310820hnerxn09", "BOXW310820HNERXN09"),
        ("rfc", {}, "xaxx 010101 000", "XAXX010101000"),
        ("phone", {}, "+52 55 5555 0100", "5555550100"),
        ("phone", {"optional": True}, "no tiene", ""),
        ("email", {}, "es Buzon@Example.com", "buzon@example.com"),
        ("postal_code", {}, "C.P. 06600", "06600"),
    ],
)
def test_values_are_read_as_people_type_them(context, kind, more, typed, value):
    assert read_value(step(kind, more), typed, context) == value


@pytest.mark.parametrize(
    ("kind", "more", "typed", "reason"),
    [
        ("amount", {}, "bastante", "No identifiqué el monto"),
        ("amount", {}, "3 de enero", "No identifiqué el monto"),
        ("amount", {}, "1.500", "más de una forma"),
        ("amount", {}, "$100 o $200", "más de un valor"),
        ("amount", {}, "20 dólares", "pesos mexicanos"),
        ("amount", {}, "-5", "al menos $0.01"),
        ("amount", {"maximum": 500}, "501", "exceder de $500.00"),
        ("date", {}, "31 de febrero", "no existe"),
        ("date", {}, "01/13/2027", "no existe"),
        ("date", {}, "01/01/0001", "no existe"),
        ("date", PAST, "mañana", "posterior a hoy"),
        ("date", FUTURE, "ayer", "anterior a hoy"),
        ("date", {"within_days": 5}, "hace 6 días", "más de 5 días"),
        ("date", {"business_day": True}, "1 de febrero", "no es día hábil"),
        ("date", {"business_day": True}, "4/1/2040", "no incluye el año 2040"),
        ("choice", OPTIONS, "tarjeta", "una sola de las opciones"),
        ("choice", OPTIONS, "no es tarjeta de débito", "una sola de las opciones"),
        ("choice", OPTIONS, "4", "una sola de las opciones"),
        ("yes_no", {}, "no sé", "«sí» o «no»"),
        ("card", {}, "4111 1111 1111 1112", "dígito verificador"),
        ("card", {}, "4111 1111 1111 1111 1", "recibí 17"),
        ("curp", {}, "BOXW310820", "18 caracteres; recibí 10"),
        ("email", {}, "buzon@", "nombre@dominio"),
        ("postal_code", {}, "6600", "5 dígitos"),
        ("text", {}, "....", "muy corto"),
        ("text", {"max_length": 5}, "demasiado", "el máximo es 5"),
    ],
)
def test_a_rejection_says_what_is_wrong(context, kind, more, typed, reason):
    rejection = read_value(step(kind, more), typed, context)
    assert isinstance(rejection, Rejection)
    assert reason in rejection.reason


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (
            "un cargo duplicado de 1500 del 3 de enero, tarjeta 4111 1111 1111 1111",
            {
                "tipo": "duplicado",
                "monto": "1500.00",
                "fecha": "2027-01-03",
                "tarjeta": "4" + "1" * 15,
            },
        ),
        ("un cargo de $200 y otro de $300", {}),
        ("tarjeta terminación 1234, cliente de 80 años", {}),
        ("no es cargo duplicado, tarjeta 4111 1111 1111 1112", {}),
    ],
)
def test_only_sure_values_are_taken_from_free_text(flows, context, text, values):
    assert mentioned(flows["aclaracion"], text, context) == values
