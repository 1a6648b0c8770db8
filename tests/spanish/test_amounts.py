from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.spanish.amounts import find_amounts, number_from_words, pesos


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("mil quinientos", "1500"),
        ("$1,500", "1500"),
        ("fueron $ 1,500.50 M.N.", "1500.50"),
        ("1.500,50", "1500.50"),
        ("2 mil 300 pesos", "2300"),
        ("1.5k", "1500"),
        ("un cargo de veintidós mil treinta y cinco pesos con cincuenta centavos", "22035.50"),
        ("mil pesos 25/100", "1000.25"),
        ("un millón y medio de pesos", "1500000"),
        ("medio millón", "500000"),
        ("un peso", "1"),
        ("cincuenta centavos", "0.5"),
        ("-$200", "-200"),
        ("1.500", None),
        ("1,50,0", None),
        ("dos tres", None),
        ("mil mil", None),
        ("100 y 200", None),
    ],
)
def test_an_amount_is_read_as_typed_or_not_at_all(typed, value):
    assert [a.value for a in find_amounts(typed)] == [value and Decimal(value)]


@pytest.mark.parametrize("text", ["03/01/2027", "2027-01-03", "a las 10:30", "una queja", "15%"])
def test_other_numbers_are_no_amounts(text):
    assert find_amounts(text) == []


def test_money_is_told_from_bare_numbers_and_pesos_from_dollars():
    found = find_amounts("el 3 de enero, $40 y luego 20 dólares")
    assert [(a.marked, a.foreign) for a in found] == [(False, False), (True, False), (True, True)]


@pytest.mark.parametrize(
    ("text", "value"),
    [("ciento ochenta", 180), ("un", 1), ("tres millones", 3e6), ("", None), ("y", None)],
)
def test_numerals(text, value):
    assert number_from_words(text) == value


@given(st.decimals(min_value=0, max_value=10**12, places=2))
def test_what_is_written_reads_back(value):
    assert [a.value for a in find_amounts(pesos(value))] == [value]
