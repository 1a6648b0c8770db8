import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.spanish.identifiers import compact, find_identifiers, problem_with

CARD, CLABE, CURP = "4111111111111111", "032180000118359719", "BOXW310820HNERXN09"


@pytest.mark.parametrize(
    ("kind", "typed", "problem"),
    [
        ("card", "4111-1111 1111 1111", None),
        ("card", "3782 822463 10005", None),
        ("card", "4111 1111 1111 1112", "check_digit"),
        ("card", "4111 1111", "length"),
        ("card", "0" * 16, "format"),
        ("card", "٤" * 16, "format"),
        ("clabe", CLABE, None),
        ("clabe", CLABE[:-1] + "0", "check_digit"),
        ("clabe", CARD, "length"),
        ("curp", CURP.lower(), None),
        ("curp", "BOXW310820HNERXN08", "check_digit"),
        ("curp", "BOXW310231HNERXN09", "date"),
        ("curp", "BOXW310820HZZRXN09", "state"),
        ("curp", "B0XW310820HNERXN09", "format"),
        ("rfc", "xaxx-010101-000", None),
        ("rfc", "Ñ&A010101AB1", None),
        ("rfc", "XAXX011301000", "date"),
        ("rfc", "XAXX010101", "length"),
        ("ine", "PRMSEJ80010109H100", None),
        ("ine", "PRMSEJ80130109H100", "date"),
        ("phone", "+52 1 (55) 5555-0100", None),
        ("phone", "5555 0100", "length"),
        ("phone", "0155550100", "format"),
        ("email", "Buzon.Uno@example.com", None),
        ("email", "buzon@example", "format"),
        ("email", "buzon..uno@example.com", "format"),
    ],
)
def test_a_check_names_what_is_wrong(kind, typed, problem):
    assert problem_with(kind, compact(kind, typed)) == problem


@pytest.mark.parametrize(("kind", "value"), [("card", CARD), ("clabe", CLABE)])
def test_any_one_wrong_digit_is_caught(kind, value):
    for place, right in enumerate(value):
        for digit in set("0123456789") - {right}:
            assert problem_with(kind, value[:place] + digit + value[place + 1 :])


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("tarjeta 4111 1111 1111 1111 1500 pesos", [("card", "4111 1111 1111 1111")]),
        ("tarjeta 4111 1111 1111 1111 15 de enero", [("card", "4111 1111 1111 1111")]),
        ("tdc4111111111111112.", [("card", "4111111111111112")]),
        ("41 11 11 11 11 11 11 11", [("card", "41 11 11 11 11 11 11 11")]),
        (f"{CARD},{CLABE}", [("card", CARD), ("clabe", CLABE)]),
        (f"{CLABE} 55 5555 0100", [("clabe", CLABE), ("phone", "55 5555 0100")]),
        ("tel. +52 (55) 5555-0100", [("phone", "52 (55) 5555-0100")]),
        ("a 5555550100@example.com.", [("email", "5555550100@example.com")]),
        (f"curp {CURP}, rfc xaxx010101000", [("curp", CURP), ("rfc", "xaxx010101000")]),
        ("clave PRMSEJ80010109H100", [("ine", "PRMSEJ80010109H100")]),
        ("el 2027-01-02 15:30 pagó $2500000000 o 1,500,000.00, artículo 23", []),
        ("pagó 150000 por 120101 una vez", []),
    ],
)
def test_identifiers_are_found_in_running_text(text, found):
    assert [(i.kind, text[i.start : i.end]) for i in find_identifiers(text)] == found


@given(st.lists(st.sampled_from([CARD, CLABE, CURP, "55", "5555", " ", "-", "a@b.mx", "x"])))
def test_findings_never_overlap(pieces):
    edges = [edge for i in find_identifiers("".join(pieces)) for edge in (i.start, i.end)]
    assert edges == sorted(edges)
