from datetime import date

import pytest

from appliance.spanish.dates import find_dates
from appliance.spanish.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Según el Art. 5, fracc. II, cuesta $1,500.00 al año.", "No hay más."],
        ["Lo emite Valle, S.A. de C.V., Institución de Banca.", "Es gratis."],
        ["Lo emite Valle, S.A. de C.V.", "El trámite es gratis."],
        ["Lo emite Valle, S.A. Institución de Banca Múltiple."],
        ["Firma el Lic. J. Pérez el 1o. de marzo con el oficio No. 45."],
        ["Cuesta $20.", "¿Tiene IVA?", "Dijo “no.”", "Abre a las 9 a.m.", "Se cierra a las 4."],
        ["Rige el artículo 8o. Bis de la ley.", "Véase el 9o.", "Termina ahí."],
        ["Llene el anexo B.", "El gerente lo firma en 3 días.", "5 copias bastan."],
    ],
)
def test_sentences_end_where_a_reader_ends_them(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    "text",
    [
        "el 1o. de Marzo de 2027.",
        "1º de marzo del 2027",
        "primero de marzo de 2027",
        "01/03/27",
        "2027-03-01",
        "1-mar-2027",
        "marzo 1, 2027",
    ],
)
def test_written_dates_are_found(text):
    assert [found.value for found in find_dates(text)] == [date(2027, 3, 1)]


@pytest.mark.parametrize(
    "text", ["31/02/2027", "$1,500.00", "numeral 1.2.10", "10.1.3.2027", "15 de marzo"]
)
def test_other_numbers_are_not_dates(text):
    assert find_dates(text) == []


def test_a_missing_year_is_supplied_and_an_unclear_order_flagged():
    found = find_dates("15 de marzo, 03/04/2027, 13/04/2027 y 04/04/2027", year=2026)

    assert found[0].value == date(2026, 3, 15)
    assert [each.ambiguous for each in found] == [False, True, False, False]
