import json
import os
import pty
import sqlite3
import stat
import termios
from contextlib import closing

import numpy as np
import pytest
import Stemmer

from appliance.errors import ApplianceError
from appliance.indexing.reading import files
from appliance.knowledge.report import last_report
from appliance.spanish import vocabulary


def work(report):
    return report.outcome, report.parsed, report.embedded


def test_a_quiet_night_loads_no_model_and_counts_as_a_fresh_index(bank):
    before = last_report(bank.data)
    heavy = "sorted({'scipy', 'onnxruntime', 'sentencepiece'} & sys.modules.keys())"
    done = bank.process(f"import atexit, sys; atexit.register(lambda: print({heavy}))", "index")
    assert done.returncode == 0
    assert done.stdout == "No change: 3 documents in force, 1 processes.\n[]\n"
    assert done.stderr == ""
    after = last_report(bank.data)
    assert work(after) == ("unchanged", 0, 0)
    assert after.snapshot == before.snapshot
    assert after.finished_at > before.finished_at


def test_an_edit_of_the_same_size_and_time_embeds_only_its_sentence(bank):
    bank.index()
    status = (bank.corpus / "tarjetas.md").stat()
    os.utime(bank.policy("tarjetas", 21), ns=(status.st_atime_ns, status.st_mtime_ns))
    report = bank.index()
    assert (*work(report), report.changed) == ("published", 1, 1, ("tarjetas.md",))
    assert "21 días" in bank.text()
    assert "20 días" not in bank.text()


def test_renames_and_deletions_are_reflected_without_reading_anything(bank):
    (bank.corpus / "archivo").mkdir()
    (bank.corpus / "cheques.md").rename(bank.corpus / "archivo/Cheques.MD")
    (bank.corpus / "boveda.md").unlink()
    assert work(bank.index()) == ("published", 0, 0)
    assert bank.paths() == ["archivo/Cheques.MD", "tarjetas.md"]
    assert not bank.view().matching(["custodi"], 5)


def test_a_document_with_no_title_follows_its_file_name(bank):
    bank.write("corpus/avisos_viejos.txt", "Los avisos se colocan a la vista del público.")
    bank.index()
    (bank.corpus / "avisos_viejos.txt").rename(bank.corpus / "avisos_de_sucursal.txt")
    report = bank.index()
    assert report.parsed == 0
    assert "avisos de sucursal" in [document.title for document in report.documents]


def test_an_updated_snapshot_equals_one_built_from_nothing(bank):
    def contents():
        view = bank.view()
        passages = [p for key in view.sources for p in view.passages(key)]
        _, vectors = view.with_vectors(p.id for p in passages)
        assert set(view.nearest(vectors[0], 1000)) == {p.id for p in passages}
        by_id = {p.id: p.headed for p in passages}
        return (
            sorted(by_id.values()),
            {by_id[key]: round(score, 6) for key, score in view.matching(["plaz"], 99).items()},
            view.snapshot.rows("SELECT * FROM stems"),
            view.snapshot.rows("SELECT * FROM spellings"),
            np.round(view.snapshot.arrays["meaning"], 5).tolist(),
        ), view.snapshot.vectors.element_count - len(passages)

    bank.write("corpus/largo.txt", " ".join(f"La caja {n} cierra temprano." for n in range(30)))
    bank.policy("cheques", 11)
    (bank.corpus / "boveda.md").unlink()
    bank.index()
    updated, removed_vectors = contents()
    assert removed_vectors > 0
    (bank.data / "snapshots/current").unlink()
    bank.index()
    assert contents() == (updated, 0)


def test_changed_domains_refit_the_router_and_embed_only_the_new_examples(bank):
    domain = (
        'name = "Cheques"\nexamples = ["no pasó mi cheque"]\ndocuments = ["cheques*", "pagos/*"]\n'
    )
    bank.write("config/domains/cheques.toml", domain)
    report = bank.index()
    assert work(report) == ("published", 0, 2)
    assert "cheques" in bank.shelf().current().domains
    bank.write("config/domains/cheques.toml", domain + "threshold = 0.8")
    quiet = bank.index()
    assert work(quiet) == ("unchanged", 0, 0)
    for (warning,) in (report.warnings, quiet.warnings):
        assert warning.path == "config/domains/cheques.toml"
        assert '"pagos/*", which matches no document' in warning.text


def test_of_the_glossary_only_stop_words_rewrite_passages(bank, monkeypatch, tmp_path):
    bank.write("config/glossary.toml", '[synonyms]\ntalonario = ["chequera"]')
    assert work(bank.index()) == ("unchanged", 0, 0)
    bank.write("config/glossary.toml", '[words]\nstop = "custodios"')
    assert work(bank.index()) == ("published", 0, 0)
    assert bank.view().frequencies(["custodi", "arque"]).keys() == {"arque"}
    (tmp_path / "more.toml").write_text('[words]\nstop = "arqueo"')
    monkeypatch.setattr(vocabulary, "_PACKAGED", [*vocabulary._PACKAGED, tmp_path / "more.toml"])
    assert work(bank.index()) == ("published", 0, 0)
    assert not bank.view().frequencies(["arque"])
    monkeypatch.setattr(Stemmer, "version", lambda: "99")
    assert work(bank.index()) == ("published", 0, 0)


def test_a_new_reader_reads_everything_again_and_embeds_nothing_unchanged(bank, monkeypatch):
    monkeypatch.setattr(files, "READER_VERSION", files.READER_VERSION + 1)
    assert work(bank.index()) == ("unchanged", 4, 0)


def test_a_new_embedder_embeds_everything_again_and_reads_nothing(bank, monkeypatch):
    first = last_report(bank.data)
    monkeypatch.setitem(bank.models.checksums, "embedder", "another")
    with pytest.raises(ApplianceError, match="other models"):
        bank.shelf().current()
    assert work(bank.index()) == ("published", 0, first.embedded)
    assert "10 días" in bank.text()


def test_old_snapshots_copies_and_cache_entries_are_pruned(bank):
    def sizes():
        with closing(sqlite3.connect(bank.data / "cache/cache.sqlite")) as db:
            tables = ("readings", "vectors", "uses")
            rows = [db.execute(f"SELECT count(*) FROM {table}").fetchone() for table in tables]
        return rows, *(len([*(bank.data / f).iterdir()]) for f in ("snapshots", "originals"))

    seen = []
    for figure in (21, 22):
        bank.policy("tarjetas", figure)
        assert bank.index().embedded == 1
        seen.append(sizes())
    assert seen[0] == seen[1]
    assert seen[0][1:] == (3, 5)


def test_only_the_owner_can_read_what_the_index_writes(empty_bank):
    empty_bank.policy("cheques", 10)
    umask = os.umask(0)
    try:
        empty_bank.index()
    finally:
        os.umask(umask)
    written = [empty_bank.data, *empty_bank.data.rglob("*")]
    assert {(p.is_dir(), stat.S_IMODE(p.stat().st_mode)) for p in written} == {
        (True, 0o700),
        (False, 0o600),
    }


def test_a_table_alone_is_a_working_site(empty_bank, talk):
    empty_bank.table(40)
    assert empty_bank.cli("index").exit_code == 0
    reply = talk(empty_bank.assistant(), "¿Cuánto tarda la emisión de fianzas?").reply
    assert "40 días hábiles" in reply.response


def test_domains_with_no_corpus_are_a_working_site(empty_bank, talk):
    empty_bank.write("config/domains/nip.toml", 'examples = ["olvidé mi NIP", "cambiar el NIP"]')
    empty_bank.write("config/domains/robo.toml", 'examples = ["me robaron la tarjeta"]')
    assert empty_bank.index().outcome == "published"
    assert talk(empty_bank.assistant(), "el cliente olvidó su NIP").decision.domain == "nip"


def test_an_empty_site_gets_one_line_and_exit_1(empty_bank):
    result = empty_bank.cli("index")
    assert result.exit_code == 1
    (line,) = result.output.splitlines()
    assert "holds no readable document. Put your policies there." in line
    assert json.loads(empty_bank.cli("index", "--json").stdout)["outcome"] == "failed"


def test_a_terminal_gets_a_progress_bar(bank):
    (bank.data / "snapshots/current").unlink()
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    assert bank.process("", "index", stderr=theirs).returncode == 0
    assert "Indexing 3 files" in os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)


def test_questions_whose_answers_changed_are_reported_and_block_nothing(bank):
    cases = [
        {"id": key, "turns": [question], "outcomes": ["answer"], "contains": [[expected]]}
        for key, question, expected in (
            ("cheque", "¿En cuántos días se entrega el cheque certificado?", "10 días"),
            ("tarjeta", "¿En cuántos días se repone la tarjeta robada?", "20 días"),
        )
    ]
    bank.write("config/questions.jsonl", "\n".join(map(json.dumps, cases)))
    bank.policy("tarjetas", 25)
    report = bank.index()
    (change,) = report.questions
    assert (change.id, change.was_right, change.is_right) == ("tarjeta", True, False)
    assert "20 días" in change.old
    assert "25 días" in change.new
    assert last_report(bank.data) == report
    bank.write("config/questions.jsonl", "{broken")
    (bank.corpus / "tarjetas.md").unlink()
    assert [warning.path for warning in bank.index().warnings] == ["config/questions.jsonl"]
    assert "tarjetas.md" not in bank.paths()
