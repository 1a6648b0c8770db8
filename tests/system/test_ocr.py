import pypdfium2 as pdfium
import pytest

from appliance.indexing.reading.files import read_document
from appliance.inference.ocr import recognise_text
from tests.indexing.nightly.conftest import Bank
from tests.indexing.reading.samples import find, pdf, row, texts, write

PAGE = (
    write(72, 100, "POLÍTICA DE REPOSICIÓN", size=14, bold=True)
    + write(
        72,
        140,
        "La reposición de la tarjeta se solicita en cualquier sucursal del país y tarda cinco",
        "días hábiles. El dueño de la cuenta debe firmar la solicitud.",
        size=11,
    )
    + row(200, "Producto", "Plazo", bold=True)
    + row(222, "Débito", "10 días")
    + row(244, "Crédito", "45 días")
)


def picture():
    return pdfium.PdfDocument(pdf(PAGE))[0].render(scale=200 / 72, grayscale=True).to_pil()


def test_an_image_is_read_in_spanish():
    assert "días hábiles. El dueño de la cuenta" in recognise_text(picture())


@pytest.mark.parametrize("angle", [0, 1.3, 90])
def test_a_scanned_page_among_printed_ones_is_read_and_marked(tmp_path, angle):
    scan = picture().rotate(angle, resample=3, expand=True, fillcolor=255)
    scan.save(tmp_path / "scan.pdf", resolution=200)
    mixed = pdfium.PdfDocument(pdf(write(72, 200, "Este aviso tiene texto.")))
    mixed.import_pages(pdfium.PdfDocument(tmp_path / "scan.pdf"))
    mixed.save(tmp_path / "mixed.pdf")

    document = read_document(tmp_path / "mixed.pdf")

    printed, scanned = find(document, "Este aviso"), find(document, "La reposición")
    assert [(s.page, s.ocr) for s in (printed, scanned)] == [(1, False), (2, True)]
    assert scanned.text.endswith("y tarda cinco días hábiles.")
    assert texts(document)[-2:] == [
        "Producto: Débito · Plazo: 10 días",
        "Producto: Crédito · Plazo: 45 días",
    ]


@pytest.mark.parametrize("missing", ["PATH", "TESSDATA_PREFIX"], ids=["program", "spanish"])
def test_scans_are_read_by_the_first_run_that_has_ocr(tmp_path, models, monkeypatch, missing):
    bank = Bank(tmp_path / "bank", models)
    bank.policy("cheques", 10)
    picture().save(bank.corpus / "escaneo.pdf", resolution=200)
    stamped = pdfium.PdfDocument(pdf(write(72, 700, "Copia cotejada con su original.")))
    page = stamped[0]
    page.insert_obj(
        pdfium.PdfDocument(bank.corpus / "escaneo.pdf").page_as_xobject(0, stamped).as_pageobject()
    )
    page.gen_content()
    stamped.save(bank.corpus / "sellado.pdf")

    with monkeypatch.context() as without:
        without.setenv(missing, str(tmp_path))
        first, second = bank.index(), bank.index()

    assert [(s.path, "tesseract-ocr-spa" in s.cause) for s in first.skipped] == [
        ("escaneo.pdf", True)
    ]
    assert [(w.path, "was not read" in w.text) for w in first.warnings] == [("sellado.pdf", True)]
    assert (second.parsed, second.skipped) == (0, first.skipped)
    assert "cinco días hábiles" not in bank.text()

    third = bank.index()

    assert (third.parsed, third.skipped) == (2, ())
    assert bank.text().count("tarda cinco días hábiles") == 2
    assert bank.index().parsed == 0
