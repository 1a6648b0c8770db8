"""What Word keeps outside the flow of its text: notes and text boxes."""

import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part

from tests.indexing.reading.samples import W, add_xml, find, group_of, lead_in, texts

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def call(number, kind="footnote"):
    return f'<w:r><w:{kind}Reference w:id="{number}"/></w:r>'


def with_notes(*notes, kind="footnote"):
    document = docx.Document()
    document.add_heading("Política de cheques", 0)
    body = "".join(
        f'<w:{kind} w:id="{number}"><w:p><w:r><w:{kind}Ref/></w:r>{run(text)}</w:p></w:{kind}>'
        for number, text in enumerate(notes, 1)
    )
    part = Part(
        PackURI(f"/word/{kind}s.xml"),
        f"application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}s+xml",
        f"<w:{kind}s {W}>{body}</w:{kind}s>".encode(),
        document.part.package,
    )
    document.part.relate_to(part, f"{OFFICE}/relationships/{kind}s")
    return document


def text_box(*paragraphs):
    """As Word saves it: once as a drawing, and again for old readers."""
    content = "".join(f"<w:p>{paragraph}</w:p>" for paragraph in paragraphs)
    inside = f"<w:txbxContent>{content}</w:txbxContent>"
    return (
        '<w:r><mc:AlternateContent xmlns:v="urn:schemas-microsoft-com:vml" '
        'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">'
        f'<mc:Choice Requires="wps"><w:drawing>{inside}</w:drawing></mc:Choice>'
        f"<mc:Fallback><w:pict><v:textbox>{inside}</v:textbox></w:pict></mc:Fallback>"
        "</mc:AlternateContent></w:r>"
    )


@pytest.mark.parametrize("kind", ["footnote", "endnote"])
def test_a_note_follows_the_paragraph_that_calls_it(read, kind):
    document = with_notes(" Son días hábiles.", " Nota retirada.", " Nota oculta.", kind=kind)
    document.add_heading("Plazos", 1)
    hidden = call(3, kind).replace("<w:r>", "<w:r><w:rPr><w:vanish/></w:rPr>")
    add_xml(
        document,
        f"<w:p>{run('Tarda 10')}{call(1, kind)}{run(' días.')}"
        f"<w:del>{call(2, kind)}</w:del>{hidden}</w:p>",
    )
    document.add_heading("Costo", 1)
    document.add_paragraph("Es gratuito.")

    assert [(s.text, s.headings) for s in read(document, "a.docx").sentences] == [
        ("Tarda 10 días.", ("Plazos",)),
        ("Son días hábiles.", ("Plazos",)),
        ("Es gratuito.", ("Costo",)),
    ]


def test_notes_neither_cut_a_list_nor_take_the_place_of_its_lead_in(read):
    document = with_notes("Circular 3/2012", "Debe estar vigente.")
    add_xml(document, f"<w:p>{run('El cliente presenta:')}{call(1)}</w:p>")
    add_xml(document, f"<w:p>{run('• Pasaporte')}{call(2)}</w:p>")
    document.add_paragraph("• Comprobante")

    result = read(document, "a.docx")

    last = find(result, "Comprobante")
    assert group_of(result, last) == ["Pasaporte", "Debe estar vigente.", "Comprobante"]
    assert (lead_in(result, last), last.headings) == ("El cliente presenta:", ())
    assert "Circular 3/2012" in texts(result)


def test_a_note_on_a_column_is_said_once_after_its_table(read):
    document = with_notes("Los importes no incluyen IVA.")
    cells = [(run("Producto"), run("Cuota") + call(1)), (run("Débito"), run("$50"))]
    rows = ("".join(f"<w:tc><w:p>{cell}</w:p></w:tc>" for cell in row) for row in cells)
    add_xml(document, f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>")

    assert texts(read(document, "a.docx")) == [
        "Producto: Débito · Cuota: $50",
        "Los importes no incluyen IVA.",
    ]


def test_a_note_on_the_title_does_not_hide_the_version(read):
    document = with_notes("Este documento fue aprobado por el comité en su sesión de marzo.")
    add_xml(document, f"<w:p>{run('Área: Operaciones')}{call(1)}</w:p>")
    document.add_paragraph("Versión: 4")

    assert read(document, "a.docx").edition.version == "4"


def test_a_text_box_is_read_once_and_cuts_no_sentence(read):
    document = with_notes()
    box = text_box(run("Nunca pida el NIP."), run("Avise al gerente."))
    add_xml(document, f"<w:p>{run('El cheque se paga ')}{box}{run('en ventanilla.')}</w:p>")
    add_xml(document, f"<w:p><w:del>{text_box(run('Aviso retirado.'))}</w:del></w:p>")

    assert texts(read(document, "a.docx")) == [
        "El cheque se paga en ventanilla.",
        "Nunca pida el NIP.",
        "Avise al gerente.",
    ]


def test_a_text_box_beside_a_list_does_not_cut_it(read):
    document = with_notes()
    add_xml(
        document, f"<w:p>{run('El cliente presenta:')}{text_box(run('Revise la firma.'))}</w:p>"
    )
    box = text_box(run("IMPORTANTE"), run("No acepte copias."))
    add_xml(document, f"<w:p>{run('• Pasaporte')}{box}</w:p>")
    document.add_paragraph("• Comprobante")

    result = read(document, "a.docx")

    last = find(result, "Comprobante")
    assert (group_of(result, last)[0], last.headings) == ("Pasaporte", ())
    assert lead_in(result, last) == "El cliente presenta:"
    assert {"Revise la firma.", "No acepte copias."} <= set(texts(result))


def test_a_cover_made_of_text_boxes_gives_the_title_and_version(read):
    document = docx.Document()
    add_xml(document, f"<w:p>{text_box(run('MANUAL DE CAJA'), run('Versión: 3'))}</w:p>")
    document.add_paragraph("El arqueo es diario.")

    result = read(document, "a.docx")

    assert (result.title, result.edition.version) == ("MANUAL DE CAJA", "3")
