"""What is hidden in stored text, and what stays."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.records.masking import mask, mask_values

CARD = "4152 3100 0000 0007"
FAR = "que trae anotado la señora en su libreta desde hace varios años"


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        (f"la {CARD} no pasa", "la [tarjeta ****0007] no pasa"),
        ("tdc4152310000000007", "tdc[tarjeta ****0007]"),
        ("4152-3100-0000-0008", "[tarjeta ****0008]"),
        ("4152 3100 0000 007", "[cuenta ****0007]"),
        ("4152  3100  0000  0007", "[cuenta ****0007]"),
        ("4152/3100/0000/0007", "[cuenta ****0007]"),
        ("４１５２３１００００００００07", "[tarjeta ****0007]"),
        (f"{CARD} 1500 pesos", "[tarjeta ****0007] 1500 pesos"),
        (f"{CARD} 12/28 cvv 123", "[tarjeta ****0007] 12/28 cvv [CVV]"),
        (f"{CARD} 12/28 123", "[tarjeta ****0007] 12/28 [CVV]"),
        (f"folio {CARD}", "folio [tarjeta ****0007]"),
        ("clabe 002010077777777771", "clabe [CLABE ****7771]"),
        ("cuenta 0123456789", "cuenta [cuenta ****6789]"),
        ("la cta. es 1234567", "la cta. es [cuenta]"),
        ("cuenta 1234 5678", "cuenta [cuenta]"),
        ("cuenta 65-50123456-7", "cuenta [cuenta ****4567]"),
        ("es la 12345678901", "es la [cuenta ****8901]"),
        ("cuenta 1234567890 1500 pesos", "cuenta [cuenta ****7890] 1500 pesos"),
        ("cuenta 01234567890 1500 pesos", "cuenta [cuenta ****7890] 1500 pesos"),
        ("su NIP es 4821", "su NIP es [NIP]"),
        ("nip:4821, cvv:123", "nip:[NIP], cvv:[CVV]"),
        ("nip4821", "nip[NIP]"),
        ("el nip que me dio el cliente fue 4 8 2 1", "el nip que me dio el cliente fue [NIP]"),
        ("nip 48-21", "nip [NIP]"),
        ("nip 2026", "nip [NIP]"),
        (f"el nip de la {CARD} es 4821", "el nip de la [tarjeta ****0007] es [NIP]"),
        ("4821 es su nip", "[NIP] es su nip"),
        ("nip 4821 3 veces", "nip [NIP] 3 veces"),
        ("código de seguridad 987", "código de seguridad [CVV]"),
        ("su contraseña es 55667788", "su contraseña es [clave]"),
        ("su contraseña es Gato2024!", "su contraseña es [clave]"),
        ("su contraseña es g4t0-n3gro", "su contraseña es [clave]"),
        ("CONTRASEÑA: Gato24#, no entra", "CONTRASEÑA: [clave], no entra"),
        ("pass 98765432101", "pass [clave]"),
        ("c.v.v. 123", "c.v.v. [CVV]"),
        ("los numeritos de atrás son 123", "los numeritos de atrás son [CVV]"),
        ("le llegó el código sms 482193", "le llegó el código sms [clave]"),
        ("su nip es cuatro ocho dos uno", "su nip es [NIP]"),
        ("me dio 4821 (nip)", "me dio [NIP] (nip)"),
        ("terminación 1234 nip 4821", "terminación 1234 nip [NIP]"),
        ("tecleó 4821 y le dice nip incorrecto", "tecleó [NIP] y le dice nip incorrecto"),
        (f"el nip {FAR} es 4821", f"el nip {FAR} es [NIP]"),
        ("CURP GOMC800101HDFRRR09", "CURP [CURP]"),
        ("rfc gomc800101ab1", "rfc [RFC]"),
        ("ine GMRRCR80010109H100", "ine [INE]"),
        ("su cel es 55 1234 5678", "su cel es [teléfono]"),
        ("el cliente dio el 5512345678", "el cliente dio el [teléfono]"),
        ("escribe a ana.ruiz@example.com.", "escribe a [correo]."),
    ],
)
def test_private_values_are_hidden(typed, stored):
    assert mask(typed) == stored
    assert mask(stored) == stored


@pytest.mark.parametrize(
    "text",
    [
        "un cargo de $1,500.00 el 15/03/2026 a las 10:30",
        "la cuenta tiene 2500000 pesos",
        "a la cuenta llegaron $12500000",
        "cuenta con saldo de 1,250,000.50",
        "olvidó su nip y quiere retirar 5000 pesos",
        "olvidó su nip y quiere retirar 5000",
        "cambió el nip el 3 de marzo de 2026",
        "cambió el nip el 2026-03-15",
        "el nip tiene 4 dígitos y se bloquea por 180 días",
        "tecleó 5000 en el cajero y le pidió el nip",
        f"olvidó el nip {FAR} y la comisión es 150",
        "la contraseña es obligatoria desde el 15/03/2026",
        "cambió su contraseña 15/03/2026",
        "contraseña 100000 veces",
        "del 2026 clave de rastreo",
        "contraseña de 8-12 caracteres",
        "siga los pasos uno dos tres",
        "folio 2026031512",
        "cambio de NIP registrado: ACL-K7392-Q2345",
        "folio número 202603150001",
        "folio ACL-20260315-0001",
        "mi caso es ACL-2026-000123",
        "artículo 23 de la circular 34/2010",
        "entre 1000 y 5000, o 10 20 30",
        "2027-01-02T18:30:00.123+00:00",
    ],
)
def test_amounts_dates_and_folios_stay(text):
    assert mask(text) == text


def test_quotations_stay_verbatim_beside_the_users_words():
    quotation = "Llame al 55 5123 4567; el NIP inicial es 0000."
    reply = f"Según la política: {quotation}\nNo encontré: «llamo al 55 9876 5432»"
    assert mask_values(reply, quotations=[quotation]) == reply.replace("55 9876 5432", "[teléfono]")
    assert mask_values("Teléfono: 55 5123 4567", quotations=[quotation]) == "Teléfono: 55 5123 4567"


def test_a_secret_is_hidden_where_it_comes_back_without_its_cue():
    trace = {"entities": {"number": ["4821"]}, "output": '{"n": "48 21"}', "score": 0.4821}
    assert mask_values(trace, typed="su nip es 4821") == {
        "entities": {"number": ["[NIP]"]},
        "output": '{"n": "[NIP]"}',
        "score": 0.4821,
    }


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.text(), st.text())
def test_a_card_is_hidden_in_any_company(before, after):
    text = f"{before}, {CARD}, {after}"
    assert CARD not in mask(text)
    assert CARD not in mask_values(text, typed=text)
