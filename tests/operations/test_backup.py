import os
import shutil
import sqlite3
import tarfile
import threading
from contextlib import closing
from pathlib import Path

import pytest

from appliance.indexing.lock import only_run
from appliance.indexing.run import index
from appliance.indexing.withdrawing import withdraw
from appliance.knowledge.withdrawals import read_withdrawals
from appliance.records import audit, copies, outbox
from appliance.records.cases import find_case
from appliance.records.conversations import turns_of
from appliance.records.database import Records
from appliance.records.verification import verify
from appliance.settings.site import load_site
from appliance.turn.assistant import Assistant
from appliance.turn.cases import content_of
from tests.operations.conversations import FAULT, INCIDENT, QUESTION, TELLER, report_incident, say


@pytest.fixture
def back_up(run, used, tmp_path):
    def take(*options):
        result = run(used.root, "backup", tmp_path / "backups", *options)
        assert result.exit_code == 0, result.output
        return Path(result.stdout.strip())

    return take


@pytest.fixture
def standby(tmp_path):
    return tmp_path / "standby"


def files_in(root):
    return [path.name for path in root.rglob("*") if path.is_file() and path.suffix != ".lock"]


def test_a_standby_goes_on_where_the_backup_stopped(run, used, back_up, standby, models):
    say(used.assistant, used.records, "half", *INCIDENT[:3])
    withdraw(used.site, "gestion_de_quejas.md")
    backup = back_up()
    lost = report_incident(used.assistant, used.records, "after")

    assert run(standby, "restore", backup.parent).exit_code == 0

    site = load_site(standby)
    assistant = Assistant(site, models)
    assert outbox.is_paused(site.data)
    assert read_withdrawals(site.data).paths == {"gestion_de_quejas.md"}
    with closing(Records(site.data)) as records:
        assert say(assistant, records, "new", QUESTION).outcome == "answer"
        finished = say(assistant, records, "half", *INCIDENT[3:], "sí").case.folio
        assert finished not in (used.folio, lost)
        with records.reading() as db:
            assert FAULT in content_of(find_case(db, used.folio)).values.values()
            assert turns_of(db, "first")[0].message == INCIDENT[0]
            assert find_case(db, lost) is None
            actions = list(
                db.scalars(audit.entries.select().with_only_columns(audit.entries.c.action))
            )
        assert actions.index("backup") + 1 == actions.index("restore")
        assert verify(records).sequence == len(actions)
    report = index(site, models)
    assert (report.added, report.removed, report.skipped) == ((), (), ())
    assert len(report.documents) == 5
    assert not [
        p for p in (backup, *site.data.rglob("*")) if p.stat().st_mode & 0o077 and p.stat().st_size
    ]


def test_turns_are_stored_while_it_is_taken(run, used, back_up, standby, monkeypatch):
    monkeypatch.setattr(copies, "_STEP_PAGES", 1)
    stop, stored = threading.Event(), []

    def converse():
        while not stop.is_set():
            stored.append(say(used.assistant, used.records, f"busy-{len(stored)}", "hola"))

    thread = threading.Thread(target=converse)
    thread.start()
    try:
        backup = back_up()
        assert thread.is_alive()
    finally:
        stop.set()
        thread.join()

    assert stored
    assert run(standby, "restore", backup).exit_code == 0


def test_a_copy_ends_though_every_step_meets_a_write(used, tmp_path, monkeypatch):
    class Disturbed(sqlite3.Connection):
        def backup(self, target, *, pages=-1, progress=None):
            def write_first(*state):
                with used.records.writing() as db:
                    audit.record(db, TELLER, "disturbance")
                progress(*state)

            super().backup(target, pages=pages, progress=progress and write_first)

    monkeypatch.setattr(copies, "_STEP_PAGES", 1)
    monkeypatch.setattr(copies, "open_existing", lambda p: sqlite3.connect(p, factory=Disturbed))

    copies.copy_database(used.records.path, tmp_path / "copy.sqlite")

    with closing(sqlite3.connect(tmp_path / "copy.sqlite")) as copy:
        query = "SELECT count(*) FROM audit WHERE action = 'disturbance'"
        assert copy.execute(query).fetchone() == (copies._RESTARTS + 2,)


def test_documents_come_back_with_odd_names_links_and_sidecars(
    run, used, back_up, standby, tmp_path
):
    odd = os.fsdecode(b"pol\xedtica.md")
    (tmp_path / "share").mkdir()
    (tmp_path / "share" / odd).write_text("Texto.")
    (tmp_path / "share" / f"{odd}.toml").write_text("")
    (tmp_path / "share" / f"{'a' * 251}.md").write_text("Texto.")
    (tmp_path / "share" / "loop").symlink_to(used.site.corpus)
    (used.site.corpus / "share").symlink_to(tmp_path / "share")

    assert run(standby, "restore", back_up()).exit_code == 0

    assert set(files_in(standby / "corpus" / "share")) == {odd, f"{odd}.toml", f"{'a' * 251}.md"}


def test_without_keys_it_is_restored_only_with_the_right_ones(
    run, used, back_up, standby, tmp_path
):
    backup = back_up("--without-keys", "--without-corpus")
    with tarfile.open(backup) as tar:
        assert not [name for name in tar.getnames() if name.startswith(("data/keys", "corpus"))]
    Records(tmp_path / "other").close()

    assert "--keys" in run(standby, "restore", backup).stderr
    wrong = run(standby, "restore", backup, "--keys", tmp_path / "other" / "keys")
    assert "keys of other records" in wrong.stderr
    assert not files_in(standby)
    assert run(standby, "restore", backup, "--keys", used.site.data / "keys").exit_code == 0


@pytest.mark.parametrize("damage", ["cut", "flipped", "empty", "outside"])
def test_a_damaged_backup_restores_nothing(run, back_up, standby, damage):
    backup = back_up()
    whole = backup.read_bytes()
    if damage == "outside":
        with tarfile.open(backup, "a") as tar:
            tar.addfile(tarfile.TarInfo("data/../../../stray"))
    else:
        flipped = whole.replace(b"Mesa de Servicio", b"Mesa de Servicia", 1)
        backup.write_bytes(
            {"cut": whole[: len(whole) // 2], "flipped": flipped, "empty": b""}[damage]
        )

    result = run(standby, "restore", backup)

    assert result.exit_code == 1
    assert "is damaged" in result.stderr
    assert not files_in(standby)


def test_altered_records_are_restored_only_when_asked(run, used, back_up, standby):
    with used.records.writing() as db:
        db.exec_driver_sql("DELETE FROM turns WHERE number = 2")
    backup = back_up()

    assert "--allow-broken-chain" in run(standby, "restore", backup).stderr
    assert not files_in(standby)
    allowed = run(standby, "restore", backup, "--allow-broken-chain")
    assert (allowed.exit_code, "was removed" in allowed.stderr) == (0, True)


def test_records_are_never_replaced(run, used, back_up):
    backup = back_up()
    later = report_incident(used.assistant, used.records, "later")

    assert "never replaces" in run(used.root, "restore", backup).stderr

    with used.records.reading() as db:
        assert find_case(db, later)


def test_what_a_standby_held_is_kept_aside_and_its_corpus_left(run, used, back_up, standby):
    (used.site.config / "appliance.toml").write_text("[records]\nretention_days = 90\n")
    for name in ("config/appliance.toml", "corpus/own.md", "data/records.sqlite-journal"):
        (standby / name).parent.mkdir(parents=True)
        (standby / name).write_text("# own")

    assert run(standby, "restore", back_up()).exit_code == 0

    assert load_site(standby).settings.records.retention_days == 90
    assert files_in(standby / "corpus") == ["own.md"]
    (aside,) = standby.glob("data/before-restore-*")
    assert set(files_in(aside)) == {"appliance.toml", "records.sqlite-journal"}


def test_keep_deletes_only_this_sites_oldest(run, back_up, standby):
    first = back_up()
    others = {
        first.with_name("appliance-20200101T000000000Z-00000000.tar"),
        first.with_name("x.tar"),
    }
    for path in others:
        shutil.copy(first, path)

    kept = {back_up("--keep", 2), back_up("--keep", 2)}

    assert set(first.parent.iterdir()) == kept | others
    assert "2 sites" in run(standby, "restore", first.parent).stderr


def test_what_a_killed_backup_left_goes_with_the_next(used, back_up):
    first = back_up()
    left = first.with_name(f".{first.name}.draft"), used.site.data / ".scratch" / "records.sqlite"
    for path in left:
        path.parent.mkdir(exist_ok=True)
        path.touch()

    back_up()

    assert not any(path.exists() for path in left)


def test_a_corrupt_database_never_displaces_a_good_backup(run, used, back_up):
    good = back_up()
    with used.records.reading() as db:
        page = db.exec_driver_sql(
            "SELECT rootpage FROM sqlite_schema WHERE name = 'cases'"
        ).scalar()
    used.records.close()
    with used.records.path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 64)

    result = run(used.root, "backup", good.parent, "--keep", 1)

    assert "could not be copied" in result.stderr
    assert list(good.parent.iterdir()) == [good]


def test_it_refuses_a_site_without_records_a_running_index_and_the_corpus(run, used, tmp_path):
    assert "no records" in run(tmp_path, "backup").stderr
    assert "corpus or config" in run(used.root, "backup", used.site.corpus / "copies").stderr
    with only_run(used.site.data):
        assert "is running" in run(used.root, "backup").stderr
    assert Path(run(used.root, "backup").stdout.strip()).parent == used.site.data / "backups"
