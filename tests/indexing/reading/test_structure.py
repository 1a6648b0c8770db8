import textwrap
import unicodedata

import docx
import pytest

from tests.indexing.reading.samples import find, group_of, lead_in, pdf, texts, write

LAW = [
    "LEY DEL AHORRO DE PRUEBA",
    "Última reforma publicada DOF 04-11-2025",
    "Capítulo II",
    "De las Comisiones",
    "Artículo 23 Bis.- Las Entidades no podrán cobrar más de $1,500.00 por operación, conforme al "
    "Art. 4 de esta Ley. Tampoco podrán cobrar comisión alguna por los conceptos siguientes:",
    "Párrafo reformado DOF 25-06-2009",
    "I. Por la cancelación de tarjetas;",
    "II. Por la recepción de pagos en ventanilla de los créditos otorgados por la misma Entidad, "
    "cuando se trate de:",
    "a) Créditos hipotecarios, o",
    "b) Créditos personales.",
    "II Bis. Por sobregiro.",
    "Se entiende por sobregiro el cargo que exceda del saldo disponible en la cuenta al "
    "momento de la operación.",
    "III. Por consulta de saldo.",
    "Fracción adicionada DOF 25-06-2009. Reformada DOF 09-03-2018",
    "Lo anterior no impide pactar intereses.",
    "TRANSITORIOS",
    "PRIMERO.- Esta Ley entrará en vigor el 1o. de enero de 2026.",
]


def law_as(suffix):
    if suffix == "md":
        return "\n\n".join(LAW)
    if suffix == "html":
        return "".join(f"<p>{paragraph}</p>" for paragraph in LAW)
    if suffix == "txt":
        return "\n".join(textwrap.fill(paragraph, 80) for paragraph in LAW)
    if suffix == "docx":
        document = docx.Document()
        for paragraph in LAW:
            document.add_paragraph(paragraph)
        return document
    page, y = "", 150
    for paragraph in LAW:
        lines = textwrap.wrap(paragraph, 95)
        page, y = page + write(72, y, *lines), y + 12 * len(lines) + 10
    return pdf(page)


@pytest.mark.parametrize("suffix", ["md", "html", "txt", "docx", "pdf"])
def test_a_law_reads_the_same_in_every_format(read, suffix):
    law = read(law_as(suffix), f"ley.{suffix}")

    article = "Capítulo II. De las Comisiones › Artículo 23 Bis"
    assert (law.title, str(law.edition.issued), law.warnings) == (LAW[0], "2025-11-04", ())
    assert [(sentence.text[:22], sentence.section) for sentence in law.sentences[1:]] == [
        ("Las Entidades no podrá", article),
        ("Tampoco podrán cobrar ", article),
        ("I. Por la cancelación ", f"{article}, fracción I"),
        ("II. Por la recepción d", f"{article}, fracción II"),
        ("a) Créditos hipotecari", f"{article}, fracción II, inciso a)"),
        ("b) Créditos personales", f"{article}, fracción II, inciso b)"),
        ("II Bis. Por sobregiro.", f"{article}, fracción II Bis"),
        ("Se entiende por sobreg", f"{article}, fracción II Bis"),
        ("III. Por consulta de s", f"{article}, fracción III"),
        ("Lo anterior no impide ", article),
        ("Esta Ley entrará en vi", "Transitorios › PRIMERO"),
    ]
    assert find(law, "II. ").text == LAW[7]
    assert lead_in(law, find(law, "III.")).startswith("Tampoco")
    assert lead_in(law, find(law, "b)")) == LAW[7]
    assert len(group_of(law, find(law, "I. "))) == 5


POLICY = """BANCO DEL VALLE
POLÍTICA DE CANCELACIÓN
Código: POL-002   Versión: 2.1

1. OBJETIVO
Establecer cómo se cancela un producto.

2. Requisitos
El cliente debe presentar:
- Identificación oficial
- Comprobante de domicilio
  - Recibo de luz
- Tarjeta

3. Procedimiento
Paso 1: Validar identidad
El ejecutivo coteja la firma.
Paso 2: Entregar folio
El folio se imprime.

4. Canales
1. Sucursal
2. Teléfono

Excepciones:
Embargo. No se cancela una cuenta embargada.
"""


def test_a_typed_policy_keeps_its_headings_lists_and_steps(read):
    policy = read(POLICY, "politica.txt")

    assert policy.title == "POLÍTICA DE CANCELACIÓN"
    assert texts(policy)[1:3] == ["Código: POL-002", "Versión: 2.1"]
    card = find(policy, "Tarjeta")
    assert group_of(policy, card) == [
        "Identificación oficial",
        "Comprobante de domicilio",
        "Tarjeta",
    ]
    assert (card.headings, card.step) == (("2. Requisitos",), False)
    assert lead_in(policy, card) == "El cliente debe presentar:"
    assert lead_in(policy, find(policy, "Recibo")) == "Comprobante de domicilio"
    step = find(policy, "El folio")
    assert step.step and step.headings == ("3. Procedimiento", "Paso 2: Entregar folio")
    assert group_of(policy, step)[:2] == [
        "Paso 1: Validar identidad",
        "El ejecutivo coteja la firma.",
    ]
    assert group_of(policy, find(policy, "2. Tel")) == ["1. Sucursal", "2. Teléfono"]
    assert find(policy, "Embargo. No se").headings[-1] == "Excepciones"


@pytest.mark.parametrize(
    "saved",
    [
        POLICY.encode("cp1252"),
        POLICY.encode("utf-16"),
        POLICY.encode("utf-8-sig"),
        POLICY.replace("\n", "\r\n"),
        unicodedata.normalize("NFD", POLICY),
        POLICY.replace("El ", "El\xa0"),
    ],
    ids=["windows-1252", "utf-16", "bom", "crlf", "decomposed", "no-break spaces"],
)
def test_a_file_reads_the_same_however_it_was_saved(read, saved):
    assert read(saved, "POLITICA.TXT") == read(POLICY, "politica.txt")


@pytest.mark.parametrize("space", ["\xa0", "\u202f"])
@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.md", "# Cuotas\n\n| Producto | Costo |\n| --- | --- |\n| Débito | $1,500 |"),
        ("a.txt", "Cuotas\n\nProducto    Costo\nDébito      $1,500"),
        ("a.csv", 'Cuotas\nProducto, Costo\nDébito, "$1,500"'),
    ],
)
def test_no_break_spaces_set_off_marks_columns_and_quotes(read, name, source, space):
    document = read(source.replace(" ", space), name)

    assert (document.title, texts(document)) == ("Cuotas", ["Producto: Débito · Costo: $1,500"])


def test_front_matter_may_have_spaces_after_its_lines(read):
    assert read("--- \nversion: 2.1 \n--- \n\nEs gratuito. \n").edition.version == "2.1"


def test_the_rows_of_a_paged_text_know_their_page(read):
    document = read("Es gratuito.\n\fProducto    Costo\nDébito      $50\n", "a.txt")

    assert find(document, "Producto: Débito").page == 2


@pytest.mark.parametrize(
    ("source", "headings"),
    [
        ("## A\n\n**Plazos**\nSon diez días.", ("A", "Plazos")),
        ("4. Atención\n\n4.1 Plazos\n\nSon diez días.", ("4. Atención", "4.1 Plazos")),
        ("**PRIMERA.- Objeto.** Son diez días.", ("PRIMERA. Objeto",)),
        ("CLÁUSULA DÉCIMA SEGUNDA. Son diez días.", ("CLÁUSULA DÉCIMA SEGUNDA",)),
        ("ARTICULO DECIMOCTAVO.- Son diez días.", ("Artículo DECIMOCTAVO",)),
        ("Artículo 4.- Se expide la\n\nSon diez días.", ("Artículo 4",)),
        ("Capítulo I\n\n**De los plazos.**\n\nSon diez días.", ("Capítulo I. De los plazos",)),
        ("7ª. Son diez días.", ("7ª",)),
        ("Artículo 2. Son diez días. No se prorrogan.", ("Artículo 2",)),
        ("Artículo 3. 90 días es el plazo. Son diez días más.", ("Artículo 3",)),
        ("Artículo 8o. Bis 1.- Son diez días.", ("Artículo 8o. Bis 1",)),
        ("## Dudas\n\n¿Cuánto tarda?\n\nSon diez días.", ("Dudas", "¿Cuánto tarda?")),
        (
            "## Capítulo I\n\nUno.\n\nT R A N S I T O R I O S\n\nÚnico. Son diez días.",
            ("Transitorios", "Único"),
        ),
    ],
)
def test_headings_of_each_shape(read, source, headings):
    assert find(read(f"# Manual de caja\n\n{source}"), "Son diez").headings == headings


@pytest.mark.parametrize(
    ("source", "step"),
    [
        ("## Procedimiento\n\n1. El cliente firma.\n2. Fin.", True),
        ("## Caja\n\n1. Localice la tarjeta.\n2. Si está vigente, pida una firma.\n3. Fin.", True),
        ("## Caja\n\n1. El cajero verifica la firma.\n2. El gerente autoriza el pago.", True),
        ("## Caja\n\n1. Copia del acta.\n2. Firma de la madre.\n3. Recibo de luz.", False),
        ("## Artículo 1\n\nI. Conservar el expediente.\n\nII. Informar al cliente.", False),
        ("Siga estos pasos:\n\n- Saludo\n- Fin.", True),
        ("## Requisitos\n\n1. Presentar la INE.\n2. Fin.", False),
        ("## Adicionales\n\n1. Se permiten cuatro.\n2. Fin.", False),
        ("| No. | Actividad | Responsable |\n|-|-|-|\n| 1 | Recibe | Cajero |", True),
        ("| Producto | Plazo |\n|-|-|\n| Débito | 10 días |", False),
    ],
)
def test_only_sequences_are_steps(read, source, step):
    assert read(f"# Manual de caja\n\n{source}").sentences[-1].step is step


def test_short_lines_after_a_colon_are_a_list(read):
    document = read(
        "Manual de caja\n\nSe aceptan:\nPasaporte\nCédula profesional\n\nNada más sirve.", "a.txt"
    )

    assert group_of(document, find(document, "Pasaporte")) == ["Pasaporte", "Cédula profesional"]
    assert find(document, "Nada").kind == "text"


def test_a_bold_statement_with_nothing_under_it_is_kept(read):
    document = read("# Manual de caja\n\n## A\n\nUno.\n\n**Nunca pida el NIP**\n\n## B\n\nDos.")

    assert texts(document) == ["Uno.", "Nunca pida el NIP", "Dos."]


def test_contents_and_comments_are_left_out(read):
    document = read(
        "# Manual de caja\n\n## Índice\n\n1. Objetivo\n2. Plazos\n\n<!-- borrador -->\n\n"
        "## 1. Objetivo\n\nUno.\n\n## 2. Plazos\n\nDos ~~o tres~~ días."
    )

    assert texts(document) == ["Uno.", "Dos días."]


def test_a_section_called_contents_is_kept(read):
    document = read(
        "# Manual de caja\n\n## Contenido\n\n- Firma\n- Folio\n\n## Plazos\n\nDos días."
    )

    assert find(document, "Firma").headings == ("Contenido",)


def test_text_dumped_from_a_pdf_loses_its_page_headers(read):
    header = "EDITORIAL DEL CONGRESO\nSecretaría General\n"
    document = read(
        f"{header}LEY DEL AHORRO\n"
        "Artículo 1. El cliente podrá objetar los cargos que no reconozca dentro de los\n"
        f"1 de 2\n{header}noventa días siguientes. El trámite es gratuito.\n2 de 2\n",
        "ley.txt",
    )

    assert document.title == "LEY DEL AHORRO"
    assert [(sentence.text[-40:], sentence.page) for sentence in document.sentences] == [
        ("a dentro de los noventa días siguientes.", 1),
        ("El trámite es gratuito.", 2),
    ]


def test_cells_of_punctuation_leave_no_empty_sentence(read):
    document = read("| A | B |\n|-|-|\n| x | : |\n| **:** | |\n")

    assert texts(document) == ["A: x · B: :", ":"]


def test_fractions_need_no_full_stop(read):
    law = read("Artículo 1. Se multa a quien:\n\nI Cobre.\n\nI Bis Oculte.\n\nII. Mienta.")

    assert [(s.clause, s.lead_in) for s in law.sentences[1:]] == [
        (f"fracción {number}", 0) for number in ("I", "I Bis", "II")
    ]


def test_the_dots_that_stand_for_unchanged_articles_are_left_out(read):
    law = read(
        "Capítulo I\n\nArtículo 1. Es gratuito.\n\nArtículo 2.- ......\n\nTarda un día.\n\n"
        "TERCERO A DÉCIMO SÉPTIMO.- ……..\n\nARTÍCULO SEGUNDO. ......\n\n"
        "TRANSITORIOS\n\nÚnico. Rige desde hoy."
    )

    assert [(s.text, s.headings[-1]) for s in law.sentences] == [
        ("Es gratuito.", "Artículo 1"),
        ("Tarda un día.", "Artículo 2"),
        ("Rige desde hoy.", "Único"),
    ]


@pytest.mark.parametrize(
    ("note", "kept"),
    [
        ("Nota: el Artículo 3 fue reformado dos veces por el Decreto del DOF 10-01-2014.", False),
        ("Nota: Del Título Sexto quedan suprimidas las referencias al Capítulo I.", False),
        ("Nota: el Artículo 3, reformado en el DOF 10-01-2014, da un plazo de 10 días.", True),
        ("Nota: el Artículo 3 fue reformado en el DOF 10-01-2014, y ahora es gratuito.", True),
        ("Nota: el Artículo 12 fue derogado por Decreto; no se pide comprobante.", True),
        ("Nota: conforme al Artículo 115 reformado, se piden dos referencias personales.", True),
        ("Nota: el Artículo 3 también rige para las cuentas de nómina.", True),
    ],
)
def test_a_compilers_note_on_a_reform_goes_and_a_note_with_a_rule_stays(read, note, kept):
    document = read(f"# Ley de prueba\n\nArtículo 3.- Es gratuito.\n\n{note}\n", "a.md")
    assert texts(document) == ["Es gratuito.", *[note] * kept]
