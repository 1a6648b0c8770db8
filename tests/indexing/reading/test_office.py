from datetime import datetime

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from openpyxl.comments import Comment
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation

from tests.indexing.reading.samples import W, add_xml, find, group_of, lead_in, texts


def numbered(document, text, level, list_id=90):
    add_xml(
        document,
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>'
        f"</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>",
    )


def test_word_numbers_are_written_out_and_restart(read):
    document = docx.Document()
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="{label}"/></w:lvl>'
        for level, (kind, label) in enumerate([("upperRoman", "%1."), ("lowerLetter", "%2)")])
    )
    uses = '<w:abstractNumId w:val="90"/>'
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    document.part.numbering_part.element.extend(
        map(
            parse_xml,
            [
                f'<w:abstractNum {W} w:abstractNumId="90">{levels}</w:abstractNum>',
                f'<w:num {W} w:numId="90">{uses}</w:num>',
                f'<w:num {W} w:numId="91">{uses}{restart}</w:num>',
            ],
        )
    )
    document.add_paragraph("Artículo 23 Bis. Se requiere:")
    for text, level in [("Firma:", 0), ("Autógrafa.", 1), ("Fecha:", 0), ("Del día.", 1)]:
        numbered(document, text, level)
    document.add_paragraph("Artículo 24. Se prohíbe:")
    numbered(document, "Cobrar.", 0, list_id=91)

    result = read(document, "a.docx")

    items = [sentence.text for sentence in result.sentences if sentence.kind == "item"]
    assert items == ["I. Firma:", "a) Autógrafa.", "II. Fecha:", "a) Del día.", "I. Cobrar."]
    assert find(result, "II.").section == "Artículo 23 Bis, fracción II"


def test_word_changes_are_accepted_and_comments_hidden_text_and_headers_left_out(read):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Banco del Valle"
    document.sections[0].header.add_paragraph("Vigencia: 15 de marzo de 2027")
    document.add_heading("Política de cheques", 0)
    document.add_heading("Plazos", 1)
    add_xml(
        document,
        '<w:p><w:r><w:t xml:space="preserve">Son </w:t></w:r>'
        "<w:del><w:r><w:delText>cinco</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>diez</w:t></w:r></w:ins>"
        '<w:sdt><w:sdtContent><w:r><w:t xml:space="preserve"> días.</w:t></w:r>'
        "</w:sdtContent></w:sdt>"
        "<w:r><w:rPr><w:vanish/></w:rPr><w:t>Oculto.</w:t></w:r></w:p>",
    )
    document.add_comment(document.add_paragraph("Es gratuito.").runs, text="¿Seguro?")
    document.add_paragraph("Firma", style="List Bullet")

    result = read(document, "a.docx")

    assert (result.title, str(result.edition.effective)) == ("Política de cheques", "2027-03-15")
    assert texts(result)[1:] == ["Son diez días.", "Es gratuito.", "Firma"]
    assert (find(result, "Firma").kind, find(result, "Firma").headings) == ("item", ("Plazos",))


def test_word_tables_repeat_merged_cells_and_join_two_tiers_of_headers(read):
    document = docx.Document()
    table = document.add_table(4, 3)
    table.cell(0, 0).merge(table.cell(1, 0)).text = "Producto"
    table.cell(0, 1).merge(table.cell(0, 2)).text = "Plazo"
    table.cell(2, 0).merge(table.cell(3, 0)).text = "Débito"
    for row, cells in enumerate(
        [("Local", "Foráneo"), ("1 día", "2 días"), ("3 días", "4 días")], 1
    ):
        table.cell(row, 1).text, table.cell(row, 2).text = cells

    assert texts(read(document, "a.docx")) == [
        "Producto: Débito · Plazo, Local: 1 día · Plazo, Foráneo: 2 días",
        "Producto: Débito · Plazo, Local: 3 días · Plazo, Foráneo: 4 días",
    ]


def test_a_workbook_reads_as_it_is_displayed(read):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in [
        ["Tarifario de sucursal"],
        ["Versión:", 4],
        [],
        ["Producto", "Cuota", "Tasa", "Desde", "Margen"],
        ["Débito", 1500, 0.125, datetime(2027, 3, 4), 7],
        [None, 20.125, 0.3, None, 8],
        ["Retirado", 1, 1],
    ]:
        sheet.append(row)
    sheet.merge_cells("A5:A6")
    for row in (5, 6):
        sheet.cell(row, 2).number_format = '"$"#,##0.00'
        sheet.cell(row, 3).number_format = "0.0%"
    sheet["A5"].comment = Comment("Revisar", "")
    sheet.column_dimensions["E"].hidden = sheet.row_dimensions[7].hidden = True
    hidden = book.create_sheet("Borrador")
    hidden.append(["Secreto"])
    hidden.sheet_state = "hidden"

    result = read(book, "a.xlsx")

    assert (result.title, result.edition.version) == ("Tarifario de sucursal", "4")
    assert texts(result)[1:] == [
        "Producto: Débito · Cuota: $1,500.00 · Tasa: 12.5% · Desde: 4 de marzo de 2027",
        "Producto: Débito · Cuota: $20.13 · Tasa: 30.0%",
    ]
    assert result.sentences[-1].lead_in is None


def test_a_formula_with_no_saved_result_is_reported(read):
    book = openpyxl.Workbook()
    book.active.append(["Producto", "Cuota"])
    book.active.append(["Débito", "=1+1"])

    assert "cell B2 has a formula with no result" in read(book, "a.xlsx").warnings[0]


def test_slides_are_sections_without_notes_or_hidden_slides(read):
    deck = pptx.Presentation()
    for layout, title, body in [
        (0, "Curso de caja", "Versión: 2"),
        (1, "Borrador", "Secreto"),
        (1, "Requisitos", "Identificación\nComprobante"),
    ]:
        slide = deck.slides.add_slide(deck.slide_layouts[layout])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    deck.slides[1].element.set("show", "0")
    slide.notes_slide.notes_text_frame.text = "Nota del ponente"
    table = slide.shapes.add_table(2, 2, 0, 6_000_000, 4_000_000, 500_000).table
    for cell, text in zip(
        table.iter_cells(), ["Producto", "Plazo", "Débito", "10 días"], strict=True
    ):
        cell.text = text

    result = read(deck, "a.pptx")

    assert (result.title, result.edition.version) == ("Curso de caja", "2")
    assert [(s.text, s.kind, s.headings, s.page) for s in result.sentences[1:]] == [
        ("Identificación", "item", ("Requisitos",), 3),
        ("Comprobante", "item", ("Requisitos",), 3),
        ("Producto: Débito · Plazo: 10 días", "row", ("Requisitos",), 3),
    ]


def test_a_web_page_loses_its_site(read):
    page = """<html><head><title>Intranet</title><script>x = 1</script></head><body>
    <header>Banco del Valle</header><nav>Inicio</nav><div class="menu">Salir</div>
    <ul><li><a href="a">Caja</a><li><a href="b">Crédito</a><li><a href="c">Ayuda</a></ul>
    <h1>Guía de cheques</h1><!-- borrador --><p hidden>Oculto</p><p>Se <b>requiere</b>:</p>
    <ol type="a" start="2"><li>Firma<li>Fecha</ol>
    <table><tr><th>Tipo<th>Plazo<tr><td rowspan="2">Local<td>1 día<tr><td>2 días</table>
    <footer>Derechos reservados</footer></body></html>"""

    result = read(page, "a.html")

    assert result.title == "Guía de cheques"
    assert texts(result)[3:] == ["Tipo: Local · Plazo: 1 día", "Tipo: Local · Plazo: 2 días"]
    assert group_of(result, result.sentences[1]) == ["b) Firma", "c) Fecha"]
    assert lead_in(result, result.sentences[1]) == "Se requiere:"


def test_a_csv_header_may_have_two_tiers(read):
    result = read("Producto,Plazo,\n,Local,Foráneo\nDébito,1 día,2 días\n", "a.csv")

    assert texts(result) == ["Producto: Débito · Plazo, Local: 1 día · Plazo, Foráneo: 2 días"]


def test_a_csv_file_may_have_a_title_and_semicolons(read):
    result = read("Comisiones 2027\n\nProducto;Costo\nDébito;$1,500.00\n", "a.csv")

    assert (result.title, texts(result)) == (
        "Comisiones 2027",
        ["Producto: Débito · Costo: $1,500.00"],
    )


def test_the_blanks_and_boxes_of_a_form_head_nothing(read):
    form = docx.Document()
    form.add_heading("Formato de arqueo", 0)
    boxes = ["Versión:\n2", "Billetes\nMXN:\n(2)", "Monedas:\n(3)"]
    for cell, text in zip(form.add_table(1, 3).rows[0].cells, boxes, strict=True):
        for line in text.split("\n"):
            cell.add_paragraph(line)
    for text in ["FECHA:____(1)____", "(4 )", "Se entrega el mismo día."]:
        form.add_paragraph(text)

    result = read(form, "a.docx")

    assert result.edition.version == "2"
    assert {sentence.headings for sentence in result.sentences} == {()}
    assert texts(result)[1:] == [
        "Billetes MXN: (2)",
        "Monedas: (3)",
        "FECHA:____(1)____",
        "Se entrega el mismo día.",
    ]


def test_a_sheet_may_give_its_title_under_a_label(read):
    book = openpyxl.Workbook()
    for row in [["TÍTULO", "DESCRIPCIÓN"], ["Cuotas vigentes", "Por producto"], [], ["Detalle"]]:
        book.active.append(row)

    assert read(book, "a.xlsx").title == "Cuotas vigentes"


@pytest.mark.parametrize("source", ["Tipos", "'Mis listas'!$A$1:$A$2"])
def test_a_sheet_that_only_feeds_a_drop_down_list_is_left_out(read, source):
    book = openpyxl.Workbook()
    book.active.append(["Producto", "Plazo"])
    book.active.append(["Débito", "10 días"])
    book.active.add_data_validation(DataValidation("list", formula1=source, sqref="A2:A9"))
    options = book.create_sheet("Mis listas")
    options["A1"], options["A2"] = "Débito", "Nómina"
    book.defined_names["Tipos"] = DefinedName("Tipos", attr_text="'Mis listas'!$A$1:$A$2")

    assert texts(read(book, "a.xlsx")) == ["Producto: Débito · Plazo: 10 días"]

    options["B2"] = "Sin comisión"
    assert "Sin comisión" in texts(read(book, "a.xlsx"))[-1]
