import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from appliance.errors import ApplianceError
from appliance.indexing.lock import only_run
from appliance.knowledge import shelf as shelves
from appliance.knowledge.pointer import read_pointer

KILL_AT = """
import os, sys
def kill(event, arguments):
    if event == {event!r} and str(arguments[{place}]).endswith({name!r}):
        os.kill(os.getpid(), 9)
sys.addaudithook(kill)
"""
DISK_TAKES = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({0}, {0}))"


def test_a_kill_at_any_step_leaves_a_whole_snapshot_and_the_next_run_resumes(bank):
    bank.policy("tarjetas", 21)
    for event, place, name, served in (
        ("os.rename", 0, "originals/draft", "20 días"),
        ("shutil.copyfile", 1, "knowledge.sqlite", "20 días"),
        ("os.rename", 1, "manifest.json", "20 días"),
        ("os.rename", 1, "snapshots/current", "20 días"),
        ("os.rename", 1, "index-report.json", "21 días"),
    ):
        done = bank.process(KILL_AT.format(event=event, place=place, name=name), "index")
        assert done.returncode == -signal.SIGKILL, name
        assert served in bank.text()
    report = bank.index()
    assert (report.parsed, report.embedded) == (0, 0)
    assert len([*(bank.data / "snapshots").iterdir()]) == 3


def test_a_run_stopped_inside_a_document_keeps_the_vectors_it_made(bank):
    def stop(stage, done, total):
        raise KeyboardInterrupt

    bank.write("corpus/cajas.txt", " ".join(f"Abra la caja {n}." for n in range(300)))
    with pytest.raises(KeyboardInterrupt):
        bank.index(progress=stop)
    assert "cajas.txt" not in bank.paths()
    report = bank.index()
    assert report.parsed == 0
    assert 0 < report.embedded < 50
    assert "Abra la caja 299." in bank.text()


def test_a_full_disk_leaves_the_old_snapshot_and_no_debris(bank):
    bank.policy("tarjetas", 21)
    database = read_pointer(bank.data).current.folder(bank.data) / "knowledge.sqlite"
    for room in (10, 5000, database.stat().st_size - 1):
        done = bank.process(DISK_TAKES.format(room), "index")
        assert done.returncode == 1
        (line,) = done.stderr.splitlines()
        assert "Nothing was published" in line
        assert "20 días" in bank.text()
        assert len([*(bank.data / "snapshots").iterdir()]) == 2
    assert bank.index().embedded == 0
    assert "21 días" in bank.text()


def test_a_vector_file_that_the_disk_cut_short_is_not_published(bank, monkeypatch):
    import hnswlib

    save = hnswlib.Index.save_index
    monkeypatch.setattr(hnswlib.Index, "save_index", lambda graph, _: save(graph, "/dev/full"))
    (bank.corpus / "boveda.md").unlink()
    with pytest.raises(ApplianceError, match="did not take the whole file"):
        bank.index()
    assert "30 minutos" in bank.text()


def test_a_second_run_at_once_is_refused(bank):
    with only_run(bank.data):
        for arguments in (["index"], ["index", "--rollback"]):
            result = bank.cli(*arguments)
            assert result.exit_code == 1
            assert "Another `appliance index` is running" in result.output
        assert bank.cli("withdraw", "cheques.md").exit_code == 0
    assert bank.cli("index").exit_code == 0


@pytest.mark.parametrize("name", ["knowledge.sqlite", "vectors.hnsw", "manifest.json"])
def test_a_damaged_snapshot_is_never_served_and_is_rebuilt(bank, name, caplog):
    shelf = bank.shelf()
    old = shelf.current()
    (bank.corpus / "boveda.md").unlink()
    bank.index()
    with (read_pointer(bank.data).current.folder(bank.data) / name).open("r+b") as file:
        file.seek(-3, 2)
        file.write(b"\x01\x02\x03")
    assert shelf.current() is shelf.current() is old
    assert len(caplog.records) == 1
    with pytest.raises(ApplianceError, match="damaged"):
        bank.shelf().current()
    report = bank.index()
    assert (report.outcome, report.parsed, report.embedded) == ("published", 0, 0)
    assert "damaged" in report.warnings[0].text
    assert shelf.current().name == report.snapshot
    assert read_pointer(bank.data).previous.name == old.name


def test_a_damaged_cache_pointer_or_lost_copies_are_made_again(bank):
    (bank.data / "cache/cache.sqlite").write_bytes(b"not a database" * 100)
    (bank.data / "snapshots/current").write_text("{")
    shutil.rmtree(bank.data / "originals")
    assert bank.index().parsed == 4
    view = bank.view()
    assert [view.snapshot.original(s).exists() for s in view.sources.values()] == [True] * 3


def test_the_old_snapshot_is_served_while_the_new_one_loads(bank, monkeypatch):
    shelf = bank.shelf()
    old = shelf.current()
    (bank.corpus / "boveda.md").unlink()
    new = bank.index().snapshot
    loading, proceed, load = threading.Event(), threading.Event(), shelves.Snapshot

    def slow(*arguments):
        loading.set()
        assert proceed.wait(30)
        return load(*arguments)

    monkeypatch.setattr(shelves, "Snapshot", slow)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(shelf.current)
        assert loading.wait(30)
        assert shelf.current() is old
        proceed.set()
        assert first.result().name == shelf.current().name == new


def test_turns_go_on_through_new_snapshots_and_the_pruning_of_their_own(bank, talk):
    assistant, stop = bank.assistant(), threading.Event()
    first = bank.view(shelf=assistant.shelf)

    def answer():
        return talk(assistant, "¿En cuántos días se repone la tarjeta robada?").reply.response

    def keep_asking():
        answers = [answer()]
        while not stop.wait(0.05):
            answers.append(answer())
        return answers

    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(keep_asking)
        try:
            for figure in (21, 22):
                bank.policy("tarjetas", figure)
                bank.index()
        finally:
            stop.set()
    assert all("días naturales" in response for response in asking.result())
    assert "22 días" in answer()
    assert not (bank.data / "snapshots" / first.snapshot.name).exists()
    assert first.matching(["custodi"], 5)
