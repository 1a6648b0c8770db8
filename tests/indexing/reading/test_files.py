import io
import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from appliance.cli.main import main
from appliance.errors import ApplianceError
from appliance.indexing.reading.files import is_ignored
from tests.indexing.reading.samples import pdf


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        *(
            (f"a.{suffix}", b"PK\x03\x04 cut", "corrupt")
            for suffix in ("pdf", "docx", "xlsx", "pptx")
        ),
        ("a.docx", bytes.fromhex("d0cf11e0a1b11ae1") + bytes(512), "encrypted"),
        ("a.md", b"", "empty"),
        ("a.html", b" \n", "empty"),
        ("a.pdf", pdf(""), "empty"),
        ("a.txt", bytes(range(256)) + b"\x81", "not text"),
        ("a.doc", b"text", "unsupported"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(read, name, content, cause):
    with pytest.raises(ApplianceError, match=cause):
        read(content, name)


def test_a_scan_is_reported_when_ocr_is_not_installed(read, monkeypatch, tmp_path):
    scan = io.BytesIO()
    Image.new("L", (200, 200), 255).save(scan, "PDF")
    monkeypatch.setenv("PATH", str(tmp_path))

    with pytest.raises(ApplianceError, match=r"Page 1 is a scan.*tesseract-ocr-spa"):
        read(scan.getvalue(), "a.pdf")


def test_lock_hidden_and_sidecar_files_are_ignored():
    names = ["~$a.docx", ".~lock.a.docx#", ".DS_Store", "Thumbs.db", "a.pdf.toml", "a.PDF", "a.doc"]

    assert [name for name in names if not is_ignored(Path("corpus", name))] == ["a.PDF", "a.doc"]


def test_a_document_with_no_title_takes_its_file_name(read):
    document = read("## Plazos\n\nSon diez días.\n\n## Costo\n\nEs gratis.", "gestion_de_quejas.md")

    assert document.title == "gestion de quejas"


def test_inspect_shows_how_a_file_was_read(tmp_path):
    path = tmp_path / "a.md"
    path.write_text("# Guía de caja\n\n## Requisitos\n\nSe pide:\n\n- Firma\n", encoding="utf-8")
    (tmp_path / "a.md.toml").write_text("effective = 2027-03-01")

    shown = CliRunner().invoke(main, ["inspect", str(path)]).output
    data = json.loads(CliRunner().invoke(main, ["inspect", "--json", str(path)]).output)

    assert "Effective: 2027-03-01" in shown
    assert "# Requisitos\n    0 ¶ Se pide:\n    1 ¶ Firma  [item of 1; lead-in 0]" in shown
    assert (data["edition"]["effective"], data["sentences"][1]["lead_in"]) == ("2027-03-01", 0)


def test_inspect_names_a_file_that_it_cannot_read(tmp_path):
    (tmp_path / "a.pdf").write_text("no")

    result = CliRunner().invoke(main, ["inspect", str(tmp_path / "a.pdf")])

    assert result.exit_code == 1
    assert "a.pdf: It is corrupt" in result.output
