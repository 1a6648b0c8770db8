import pytest

from appliance.indexing.reading.files import read_document
from appliance.knowledge.captions import captions
from appliance.spanish.markers import heading_name
from appliance.spanish.text import uncapitalised

LAW = """# LEY DE LAS CAJAS DE AHORRO

## CAPÍTULO II. DE LOS DEPÓSITOS

Artículo 7.- Las cuentas sin movimiento en tres años pasarán a una cuenta global.

Dichos recursos no causarán comisión.

Artículo 8.- Los socios podrán designar beneficiarios.

## Horario

La caja abre a las nueve.

Los sábados cierra a las dos.
"""


def test_a_later_paragraph_of_an_untitled_article_is_read_with_its_opening(tmp_path):
    (tmp_path / "ley.md").write_text(LAW, encoding="utf-8")
    assert captions(read_document(tmp_path / "ley.md")) == [
        "Ley de las cajas de ahorro. De los depósitos. Artículo 7.",
        "Ley de las cajas de ahorro. De los depósitos. Artículo 7. "
        "cuentas sin movimiento tres años pasarán cuenta global.",
        "Ley de las cajas de ahorro. De los depósitos. Artículo 8.",
        "Ley de las cajas de ahorro. Horario.",
        "Ley de las cajas de ahorro. Horario.",
    ]


@pytest.mark.parametrize(
    ("heading", "name"),
    [
        ("Artículo 23 Bis 1", ""),
        ("DÉCIMA TERCERA", ""),
        ("TÍTULO SEGUNDO", ""),
        ("Capítulo III.- De las multas", "De las multas"),
        ("PRIMERA. Objeto", "Objeto"),
        ("4.2 Plazos", "Plazos"),
        ("Primera visita", "Primera visita"),
    ],
)
def test_a_heading_is_told_from_its_number(heading, name):
    assert heading_name(heading) == name


def test_only_text_in_capitals_is_lowered():
    assert uncapitalised("EL BANCO NO COBRARÁ COMISIÓN") == "El banco no cobrará comisión"
    for text in ("SPEI", "Anote el RFC y la CURP del titular"):
        assert uncapitalised(text) == text
