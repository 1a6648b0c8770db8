from datetime import date

import pytest

from appliance.indexing.readings import Reading
from appliance.indexing.resemblance import sketch
from appliance.indexing.succession import settle
from appliance.indexing.versions import Version
from appliance.knowledge.documents import Edition
from appliance.spanish.text import words

TEXT = (
    "El ejecutivo recibe la aclaración, verifica la identidad del titular y entrega un folio. "
    "El dictamen se emite en 45 días y se notifica por escrito al domicilio del cliente."
)
REVISED = TEXT.replace("45", "30").replace("por escrito", "por correo")
AMENDMENT = "Se reforma el segundo párrafo para quedar como sigue: el dictamen se emite en 30 días."
OTHER = "La bóveda se abre con dos custodios, que firman el arqueo al cierre de la jornada."
JAN, JUN, DEC = (date(2026, month, 1) for month in (1, 6, 12))


def one(path, text=TEXT, title="Política de aclaraciones", **edition):
    reading = Reading(wording=text, sketch=sketch(words(text)))
    return Version(path, path, title, Edition(**edition), reading)


def quoted(versions, day=DEC):
    return {t.version.path for t in settle(versions)[0] if t.source().in_force(day)}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (one("a.md", version="2.9"), one("b.md", REVISED, version="2.10")),
        (one("a.md", version="A"), one("b.md", REVISED, version="B")),
        (one("x/ley.docx", issued=JAN), one("y/ley.pdf", REVISED, issued=JUN)),
        (one("a.md", version="1", issued=JAN), one("b.md", REVISED, version="1", issued=JUN)),
        (one("a.md", code="POL-1", version="1"), one("x/b.md", OTHER, code="pol 1", version="2")),
        (one("a.md", title="Guía v1", version="1"), one("b.md", title="Guía v2", version="2")),
        (one("ley.docx", title="Cámara", issued=JAN), one("ley (1).pdf", REVISED, issued=JUN)),
        (one("a.md", code="POL-1"), one("b.md", OTHER, "Otra", replaces=("POL-1",))),
        (one("a.md"), one("b.md", OTHER, "Otra", replaces=("política de aclaraciones",))),
        (one("x/a.md"), one("b.md", OTHER, "Otra", replaces=("a.md",))),
        (
            one("a.md", code="POL-1", version="2", replaces=("POL-1",)),
            one("b.md", code="POL-1", version="3", replaces=("POL-1",)),
        ),
    ],
)
def test_the_later_version_alone_is_quoted(old, new):
    assert quoted([old, new]) == quoted([new, old]) == {new.path}
    assert not settle([old, new])[1]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (one("a.md", issued=JAN), one("b.md", AMENDMENT, issued=JUN)),
        (one("a.md", code="P-1", issued=JAN), one("b.md", AMENDMENT, code="P-1", issued=JUN)),
        (one("x/norma.md", version="1"), one("y/norma.md", OTHER, version="2")),
        (one("x/n.md", title="Débito", issued=JAN), one("y/n.md", title="Crédito", issued=JUN)),
        (one("a.md", code="P-1", issued=JAN), one("b.md", REVISED, code="P-2", issued=JUN)),
        (
            one("circular_9.md", title="Circular 9", issued=JAN),
            one("circular_10.md", REVISED, "Circular 10", issued=JUN),
        ),
        (one("a.docx"), one("a.pdf")),
    ],
)
def test_different_documents_and_plain_copies_hide_nothing(first, second):
    terms, warnings = settle([first, second])
    assert quoted([first, second]) == {first.path, second.path}
    assert not warnings
    assert not any(term.source().notice for term in terms)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (one("a.md"), one("b.md", REVISED)),
        (one("a.md"), one("b.md", REVISED, issued=JUN)),
        (one("a.md", version="3", issued=JAN), one("b.md", REVISED, version="2", issued=JUN)),
        (one("a.md", replaces=("b.md",)), one("b.md", OTHER, replaces=("a.md",))),
    ],
)
def test_an_order_that_cannot_be_told_labels_both(first, second):
    terms, (warning,) = settle([first, second])
    assert quoted([first, second]) == {"a.md", "b.md"}
    assert "b.md" in warning.text
    assert all(f"«{term.version.path}»" in term.source().notice for term in terms)


def test_each_version_ends_on_the_eve_of_the_next_and_never_returns():
    versions = [
        one("1.md", version="1"),
        one("2.md", version="2", effective=JAN),
        one("3.md", version="3", effective=JUN, expires=date(2026, 6, 30)),
    ]
    days = (date(2025, 12, 31), JAN, date(2026, 5, 31), JUN, date(2026, 6, 30), date(2026, 7, 1))
    expected = [{"1.md"}, {"2.md"}, {"2.md"}, {"3.md"}, {"3.md"}, set()]
    assert [quoted(versions, day) for day in days] == expected


def test_a_name_that_fits_two_documents_replaces_the_neighbour_or_none():
    both = [one("x/norma.md"), one("y/norma.md", OTHER, "Bóveda")]
    beside = one("x/nueva.md", AMENDMENT, "Nueva", replaces=("norma.md",))
    assert quoted([*both, beside]) == {"y/norma.md", "x/nueva.md"}
    apart = one("z/nueva.md", AMENDMENT, "Nueva", replaces=("norma.md",))
    assert len(quoted([*both, apart])) == 3
    assert "x/norma.md, y/norma.md" in settle([*both, apart])[1][0].text
