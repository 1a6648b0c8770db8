import pytest

from appliance.flows.identity import read_identity

CURP = "EEMP800101MDFJSR04"
CARD = f"""INSTITUTO NACIONAL ELECTORAL
CREDENCIAL PARA VOTAR
NOMBRE FECHA DE NACIMIENTO
EJEMPLO 01/01/1980
MUESTRA SEXO M
PERSONA DE PRUEBA
DOMICILIO
C FICTICIA 12
COL INVENTADA 06600
CUAUHTEMOC, CDMX
CLAVE DE ELECTOR EJMSPR80010109M100
CURP {CURP} AÑO DE REGISTRO 2000 01"""


def test_a_voter_card_gives_its_fields():
    assert read_identity(CARD) == {
        "curp": CURP,
        "ine": "EJMSPR80010109M100",
        "birth_date": "1980-01-01",
        "name": "PERSONA DE PRUEBA EJEMPLO MUESTRA",
        "address": "C FICTICIA 12, COL INVENTADA 06600, CUAUHTEMOC, CDMX",
        "postal_code": "06600",
    }


@pytest.mark.parametrize("read", ["EEMP8OO1O1MDFJ5RO4", "EEMP 800101 MDFJSR04"])
def test_letters_read_for_digits_are_put_right(read):
    assert read_identity(CARD.replace(CURP, read))["curp"] == CURP


def test_a_misread_curp_is_left_out():
    assert (
        read_identity(CARD.replace(CURP, CURP.replace("800101", "800107")))
        .keys()
        .isdisjoint({"curp", "birth_date"})
    )


def test_another_kind_of_paper_gives_nothing():
    assert read_identity("RECIBO DE LUZ\nNOMBRE\nPERSONA DE PRUEBA") == {}
