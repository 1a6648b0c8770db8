import json
import os
import threading
import time
import zipfile

import docx
import pytest

from appliance.errors import ApplianceError
from appliance.indexing.readings import Reading
from appliance.indexing.refusals import count_identifiers, refusal
from appliance.knowledge.report import last_report
from appliance.settings.indexing import IndexingSettings
from appliance.spanish.identifiers import luhn_digit

CARDS = [digits + luhn_digit(digits) for digits in (f"415231000000{n:03}" for n in range(30))]


def causes(report):
    return {skipped.path: skipped.cause for skipped in report.skipped}


def test_bad_files_are_named_and_the_rest_is_published(bank):
    bank.write("corpus/roto.pdf", b"%PDF-1.7 nothing follows")
    bank.write("corpus/cifrado.docx", bytes.fromhex("d0cf11e0a1b11ae1") + bytes(500))
    bank.write("corpus/foto.jpg", b"picture")
    bank.write("corpus/~$cifrado.docx", b"lock")
    bank.write("corpus/.git/notes.md", "Esto no es una política.")
    bank.write("corpus/clientes.csv", "Nombre,Tarjeta\n" + "".join(f"Ana,{c}\n" for c in CARDS))
    (bank.corpus / "enlace.md").symlink_to("nowhere.md")
    (bank.corpus / "bucle").symlink_to(".")
    os.mkfifo(bank.corpus / "tubo.txt")
    bank.policy("tarjetas", 21)
    result = bank.cli("index", "--json")
    assert result.exit_code == 3
    found = {entry["path"]: entry["cause"] for entry in json.loads(result.stdout)["skipped"]}
    expected = {
        "roto.pdf": "corrupt",
        "cifrado.docx": "encrypted",
        "foto.jpg": "unsupported",
        "clientes.csv": "customers' data",
        "enlace.md": "cannot be opened",
        "tubo.txt": "not an ordinary file",
    }
    assert found.keys() == expected.keys()
    assert all(word in found[path] for path, word in expected.items())
    assert bank.paths() == ["boveda.md", "cheques.md", "tarjetas.md"]
    assert "21 días" in bank.text()
    kept = [file.read_bytes() for file in bank.data.rglob("*") if file.is_file()]
    assert not any(CARDS[0].encode() in content for content in kept)

    again = bank.cli("index")
    assert again.exit_code == 3
    assert "Skipped roto.pdf: " in again.stdout
    assert last_report(bank.data).parsed == 0


@pytest.mark.parametrize(
    ("texts", "refused"),
    [
        ([f"Tarjeta: {card}" for card in CARDS] + ["Texto."] * 5000, True),
        ([f"CURP: GOMA8001{day:02}HDFRRN09" for day in range(1, 9)], True),
        ([f"Por ejemplo, {card}." for card in CARDS[:8]] + ["Texto."] * 50, False),
        ([f"Use la tarjeta de prueba {CARDS[0]}."] * 100, False),
        ([f"Sucursal {n} · Tel.: 55 5123 45{n} · s{n}@banco.mx" for n in range(10, 90)], False),
    ],
)
def test_lists_of_customers_are_told_from_examples_and_directories(texts, refused):
    reading = Reading(identifiers=count_identifiers(texts), sentences=len(texts))
    assert bool(refusal(reading, IndexingSettings())) is refused


def test_a_file_that_breaks_keeps_its_last_good_version_and_answers_say_so(bank, talk):
    good = (bank.corpus / "tarjetas.md").read_bytes()
    bank.write("corpus/tarjetas.md", b"")
    for _ in range(2):
        result = bank.cli("index")
        assert result.exit_code == 3
        assert "Its last good version stays in use." in result.stdout
    question = "¿En cuántos días se repone la tarjeta robada?"
    reply = talk(bank.assistant(), question).reply
    assert "20 días" in reply.response
    assert "última versión legible" in reply.response
    view = bank.view()
    (source,) = (s for s in view.sources.values() if s.path == "tarjetas.md")
    assert view.snapshot.original(source).read_bytes() == good

    bank.write("corpus/tarjetas.md", good)
    assert not bank.index().skipped
    assert "Aviso" not in talk(bank.assistant(), question).reply.response


def test_a_broken_sidecar_keeps_the_last_good_version_and_a_stray_one_is_reported(bank):
    bank.write("corpus/cheques.md.toml", "versión = = 2")
    bank.write("corpus/cheqes.md.toml", "version = 2")
    report = bank.index()
    assert [(s.path, s.last_good) for s in report.skipped] == [("cheques.md", True)]
    assert [warning.path for warning in report.warnings] == ["cheqes.md.toml"]


def test_a_broken_table_keeps_its_last_good_version(bank):
    good = (bank.corpus / "procesos.csv").read_text()
    bank.write("corpus/procesos.csv", good + "fianzas,Otra,Otra,1 día\n")
    (skipped,) = bank.index().skipped
    assert (skipped.path, skipped.last_good) == ("procesos.csv", True)
    assert skipped.cause.startswith("Rows 2 and 3")
    snapshot = bank.shelf().current()
    assert [process.name for process in snapshot.table.processes] == ["Emisión de fianzas"]
    assert "última versión legible" in snapshot.table_notice
    assert snapshot.original_table().read_text() == good


def test_of_two_tables_the_one_in_use_stays(bank):
    bank.write("corpus/procesos.xlsx", b"another")
    assert "procesos.csv is the one in use" in causes(bank.index())["procesos.xlsx"]
    assert bank.shelf().current().table_notice is None


def test_a_file_that_is_still_being_copied_waits_for_the_next_run(bank):
    file, stop = bank.policy("tarjetas", 21), threading.Event()

    def copy():
        while not stop.is_set():
            with file.open("a") as growing:
                growing.write("\n")
            time.sleep(0.01)

    copier = threading.Thread(target=copy)
    copier.start()
    try:
        report = bank.index(settle_seconds=0.7)
    finally:
        stop.set()
        copier.join()
    assert "still being copied" in causes(report)["tarjetas.md"]
    assert "20 días" in bank.text()
    assert not bank.index().skipped
    assert "21 días" in bank.text()


def test_a_folder_that_cannot_be_listed_is_not_a_deletion(bank, monkeypatch):
    (bank.corpus / "caja").mkdir()
    (bank.corpus / "boveda.md").rename(bank.corpus / "caja/boveda.md")
    bank.index()
    scandir = os.scandir

    def stale(path):
        if str(path).endswith("caja"):
            raise OSError(116, "Stale file handle")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", stale)
    assert "Stale file handle" in causes(bank.index())["caja/boveda.md"]
    assert "30 minutos" in bank.text()


def test_a_corpus_that_lost_most_of_its_files_needs_the_flag(bank):
    for name in ("cheques.md", "boveda.md", "procesos.csv"):
        (bank.corpus / name).unlink()
    refused = bank.cli("index")
    assert refused.exit_code == 1
    assert "had 4 files and now has 1" in refused.output
    assert len(bank.paths()) == 3
    assert "--allow-deletions" in last_report(bank.data).failure.cause
    assert bank.cli("index", "--allow-deletions").exit_code == 0
    assert bank.paths() == ["tarjetas.md"]
    assert last_report(bank.data).failure is None

    (bank.corpus / "tarjetas.md").unlink()
    bank.corpus.rmdir()
    with pytest.raises(ApplianceError, match="share is mounted"):
        bank.index()
    bank.index(allow_deletions=True)
    assert bank.paths() == []


def test_files_past_a_limit_are_skipped_until_it_is_raised(bank):
    bank.write("corpus/pesado.txt", "Un texto. " * 300)
    bank.write("corpus/largo.txt", "El cajero cuenta el efectivo. " * 12)
    bank.write("config/appliance.toml", "[indexing]\nmax_file_mb = 0.002\nmax_sentences = 10")
    found = causes(bank.index())
    assert "indexing.max_file_mb" in found["pesado.txt"]
    assert "indexing.max_sentences" in found["largo.txt"]
    bank.write("config/appliance.toml", "")
    assert not bank.index().skipped


def test_a_slow_file_is_stopped_and_the_next_one_is_read(bank):
    bank.write("corpus/a_lento.txt", "El cajero cuenta el efectivo de la caja.\n\n" * 150_000)
    bank.write("corpus/b_breve.txt", "La sucursal abre a las nueve.")
    bank.write("config/appliance.toml", "[indexing]\nmax_seconds = 1.5")
    assert causes(bank.index()) == {
        "a_lento.txt": "Reading it took over 1.5 s. Split it, or raise `indexing.max_seconds`."
    }
    assert "b_breve.txt" in bank.paths()


def test_a_file_that_needs_too_much_memory_is_stopped(bank):
    docx.Document().save(bank.root / "blank.docx")
    with (
        zipfile.ZipFile(bank.root / "blank.docx") as blank,
        zipfile.ZipFile(bank.corpus / "a.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as big,
    ):
        for name in blank.namelist():
            with big.open(name, "w") as part:
                part.write(blank.read(name))
                for _ in range(300 * (name == "word/document.xml")):
                    part.write(b" " * (1 << 20))
    bank.policy("tarjetas", 21)
    bank.write("config/appliance.toml", "[indexing]\nmax_memory_mb = 300")
    found = causes(bank.index())
    assert found.keys() == {"a.docx"}
    assert "indexing.max_memory_mb" in found["a.docx"]
    assert "21 días" in bank.text()


def test_renaming_a_limited_folder_publishes_nothing(bank):
    bank.write("config/appliance.toml", '[access.folders]\ncaja = ["cajeros"]')
    (bank.corpus / "caja").mkdir()
    (bank.corpus / "boveda.md").rename(bank.corpus / "caja/boveda.md")
    bank.index()
    (bank.corpus / "caja").rename(bank.corpus / "cajas")
    with pytest.raises(ApplianceError, match="limits 'caja/'"):
        bank.index()
    assert "caja/boveda.md" in bank.paths()
