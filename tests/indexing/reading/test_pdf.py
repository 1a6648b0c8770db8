import pytest

from appliance.errors import ApplianceError
from tests.indexing.reading.samples import box, find, group_of, lead_in, pdf, row, texts, write

TITLE = write(72, 150, "Manual de comisiones", size=16, bold=True)


def furniture(page):
    return (
        write(72, 40, "BANCO DEL VALLE", size=18, bold=True)
        + write(400, 40, "Versión: 3")
        + write(72, 760, f"Uso interno - Página {page} de 2")
        + write(200, 500, "COPIA NO CONTROLADA", size=30, turn="0.7 0.7 -0.7 0.7")
    )


def test_furniture_goes_and_a_sentence_crosses_the_page_whole(read):
    first = "El cliente podrá objetar ante el banco los cargos que no reconozca dentro de los"
    document = read(
        pdf(
            furniture(1)
            + TITLE
            + write(72, 190, "Plazos " + "." * 60 + " 1")
            + write(72, 670, "Plazos", size=13, bold=True)
            + write(72, 700, first),
            furniture(2) + write(72, 90, "noventa días siguientes. El trámite es gratuito."),
        ),
        "a.pdf",
    )

    assert (document.title, document.edition.version, document.pages) == (
        "Manual de comisiones",
        "3",
        2,
    )
    assert [(s.text, s.headings, s.page) for s in document.sentences] == [
        ("Versión: 3", (), None),
        (f"{first} noventa días siguientes.", ("Plazos",), 1),
        ("El trámite es gratuito.", ("Plazos",), 2),
    ]


def test_two_columns_are_read_in_order_though_drawn_across(read):
    left = [
        "La tarjeta se bloquea en cuanto el cliente avisa",
        "al banco por teléfono o en cualquier sucursal, y",
        "el aviso queda registrado con un folio que se le",
        "entrega en el acto. La reposición se solicita en",
    ]
    right = [
        "la sucursal de apertura y tarda cinco días hábiles",
        "contados desde el aviso, salvo en las plazas que",
        "no tengan mensajería, donde tarda el doble y se",
        "entrega en ventanilla.",
    ]
    page = "".join(
        write(72, 200 + 12 * place, a) + write(315, 200 + 12 * place, b)
        for place, (a, b) in enumerate(zip(left, right, strict=True))
    )

    document = read(pdf(TITLE + page), "a.pdf")

    assert " ".join(texts(document)) == " ".join(left + right)


@pytest.mark.parametrize("repeats_header", [True, False])
def test_rows_keep_their_headers_across_pages_and_merged_cells(read, repeats_header):
    header = ("Producto", "Canal", "Plazo")
    document = read(
        pdf(
            TITLE
            + write(72, 600, "Los plazos son los siguientes:")
            + row(620, *header, bold=True)
            + box(72, 642, 150, 44, "Débito")
            + row(642, None, "Sucursal", "10 días")
            + row(664, None, "Teléfono", "12 días"),
            (row(72, *header, bold=True) if repeats_header else "")
            + row(94, "", "Internet", "8 días")
            + row(116, "Crédito", "Sucursal", "45 días"),
        ),
        "a.pdf",
    )

    last = document.sentences[-1]
    assert group_of(document, last) == [
        "Producto: Débito · Canal: Sucursal · Plazo: 10 días",
        "Producto: Débito · Canal: Teléfono · Plazo: 12 días",
        "Producto: Débito · Canal: Internet · Plazo: 8 días",
        "Producto: Crédito · Canal: Sucursal · Plazo: 45 días",
    ]
    assert (last.page, lead_in(document, last)) == (2, "Los plazos son los siguientes:")


def test_a_catalogue_inside_a_cell_lies_under_its_row_and_its_name(read):
    page = (
        TITLE
        + box(72, 200, 70, 22, "Columna", bold=True)
        + box(142, 200, 380, 22, "Descripción", bold=True)
        + box(72, 222, 70, 130, "4")
        + box(142, 222, 380, 130, "MONEDA", bold=True)
        + write(147, 252, "Se anota la clave del catálogo.")
        + box(160, 270, 300, 22, "Monedas", bold=True)
        + row(292, "Clave", "Nombre", x=160, bold=True)
        + row(314, "1", "Dólares", x=160)
    )

    document = read(pdf(page), "a.pdf")

    assert [(s.text, s.headings) for s in document.sentences] == [
        ("Columna: 4 · Descripción: MONEDA", ()),
        ("Se anota la clave del catálogo.", ("Columna 4. MONEDA",)),
        ("Clave: 1 · Nombre: Dólares", ("Columna 4. MONEDA", "Monedas")),
    ]


def test_a_table_with_no_rules_is_found_by_its_alignment(read):
    page = write(72, 200, "Producto", "Débito", "Crédito") + write(
        250, 200, "Plazo", "10 días", "45 días"
    )

    assert texts(read(pdf(TITLE + page), "a.pdf")) == [
        "Producto: Débito · Plazo: 10 días",
        "Producto: Crédito · Plazo: 45 días",
    ]


def test_a_framed_table_with_only_its_header_ruled_keeps_its_rows(read):
    page = (
        row(200, "Producto", "Plazo", bold=True)
        + box(72, 222, 300, 50, "Débito", "Crédito", "Nómina")
        + write(227, 236, "10 días", "45 días", "5 días")
    )

    assert texts(read(pdf(TITLE + page), "a.pdf"))[1:] == [
        "Producto: Crédito · Plazo: 45 días",
        "Producto: Nómina · Plazo: 5 días",
    ]


def test_a_line_that_happens_to_open_a_few_pages_is_not_a_header(read):
    openings = ["Se deroga." if page % 5 == 0 else f"Nota {chr(65 + page)}." for page in range(20)]

    assert texts(read(pdf(*(write(72, 80, text) for text in openings)), "a.pdf")) == openings


def test_hanging_numbers_are_a_list_and_reform_calls_are_dropped(read):
    page = (
        write(72, 200, "Artículo 3.- Se requiere:")
        + write(72, 217, "(5)", size=6)
        + "".join(
            write(84, 220 + 20 * place, number) + write(130, 220 + 20 * place, text)
            for place, (number, text) in enumerate(
                [("I.", "Firma."), ("II.", "Fecha."), ("III.", "Folio.")]
            )
        )
    )

    document = read(pdf(TITLE + page), "a.pdf")

    assert group_of(document, find(document, "II. ")) == ["I. Firma.", "II. Fecha.", "III. Folio."]


def test_a_password_is_reported(read):
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<01><01>]"

    with pytest.raises(ApplianceError, match="encrypted"):
        read(pdf(TITLE, trailer=lock), "a.pdf")


@pytest.mark.parametrize(
    ("note", "size"),
    [("Inciso derogado DOF 10-01-2014", 8), ("Inciso reformado DOF 10-01-2014 (se recorre)", 10)],
)
def test_a_reform_note_at_the_foot_of_a_page_does_not_take_the_next_item(read, note, size):
    first = write(72, 600, "Artículo 3.- Se multa:") + write(90, 630, "a) A los bancos;")
    pages = TITLE + first + write(400, 650, note, size=size), write(90, 150, "b) A las filiales.")

    document = read(pdf(*pages), "a.pdf")

    assert texts(document) == ["Se multa:", "a) A los bancos;", "b) A las filiales."]


def test_a_reform_note_of_two_lines_goes_whole(read):
    note = ("Reforma DOF 18-07-2006: Derogó del artículo el entonces", "párrafo segundo")
    page = write(72, 200, "Artículo 3.- Es gratuito.") + write(300, 220, *note, size=8)

    assert texts(read(pdf(TITLE + page), "a.pdf")) == ["Es gratuito."]


@pytest.mark.parametrize(
    ("end", "rest"),
    [
        ("que le requiera la Comisión", "o Banco de México en sus visitas."),
        ("de los artículos 45-A;", "45-H, tercer párrafo, y 46."),
        ("que señala dicho artículo", "transitorio."),
    ],
)
def test_a_wrapped_line_that_opens_like_an_item_or_a_heading_goes_on(read, end, rest):
    first = f"Las instituciones conservarán en cada sucursal los expedientes {end}"

    assert texts(read(pdf(TITLE + write(72, 200, first, rest)), "a.pdf")) == [f"{first} {rest}"]


def test_the_letter_o_set_in_under_a_long_item_is_a_bullet(read):
    item = "Comprobante de domicilio a nombre del titular, con no más de tres meses de emitido"
    page = write(72, 200, f"• {item}") + write(95, 212, "o Recibo de luz", "o Predial")

    assert texts(read(pdf(TITLE + page), "a.pdf")) == [item, "Recibo de luz", "Predial"]
