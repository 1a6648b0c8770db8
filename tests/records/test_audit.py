"""The keys, the audit chain, its export and the purge."""

import csv
import io
import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from appliance.access.principal import COMMAND_LINE
from appliance.errors import ApplianceError
from appliance.records import audit, database, outbox
from appliance.records.cases import Case, add_case, find_case
from appliance.records.comparisons import Comparison, add_comparison
from appliance.records.conversations import Conversation, StoredTurn, append_turn, find_conversation
from appliance.records.database import Records, ago, now
from appliance.records.export import exported, write_csv, write_json_lines
from appliance.records.keys import seal, unseal
from appliance.records.notes import add_note, notes_of
from appliance.records.receipts import add_receipt, find_receipt
from appliance.records.retention import Purged, purge
from appliance.records.verification import verify
from appliance.settings.access import RecordsSettings


@pytest.fixture
def records(tmp_path):
    with closing(Records(tmp_path / "data")) as opened:
        yield opened


def store(records, key, message="hola"):
    with records.writing() as db:
        before = find_conversation(db, key) or Conversation(key, "token:1", "u1")
        reply = {"response": f"«{message}»", "outcome": "greeting", "domain": None, "sources": ()}
        trace = {"stages": {"route": 1.5}, "decision": {"context": message, "by": {1: (0.25,)}}}
        turn = StoredTurn(f"{key}-{before.turn_count}", message, reply, trace, now())
        append_turn(db, before, json.dumps({"question": message}), turn)
        add_note(db, key, message)
        add_receipt(db, key, turn.trace_id, message)
        add_comparison(db, Comparison(turn.trace_id, key, now(), 1.0, "greeting", None, message))


def edit(records, script):
    with closing(sqlite3.connect(records.path)) as connection:
        connection.executescript(script)


def store_long_ago(records, monkeypatch, days, key, message="hola"):
    class Earlier(datetime):
        @classmethod
        def now(cls, tz=UTC):
            return datetime.now(tz) - timedelta(days=days)

    with monkeypatch.context() as patch:
        patch.setattr(database, "datetime", Earlier)
        store(records, key, message)


def test_keys_and_records_are_private_to_their_owner(records):
    files = [records.path, *records.path.with_name("keys").iterdir()]
    assert [path.stat().st_mode & 0o777 for path in files] == [0o600] * 3


@pytest.mark.parametrize("name", ["audit.key", "seal.key"])
def test_a_missing_damaged_or_exposed_key_is_an_error_and_never_replaced(records, name):
    key = records.path.parent / "keys" / name
    key.chmod(0o644)
    with pytest.raises(ApplianceError, match="chmod 600"):
        Records(records.path.parent)
    key.chmod(0o600)
    key.write_bytes(b"short")
    with pytest.raises(ApplianceError, match="damaged"):
        Records(records.path.parent)
    key.unlink()
    with pytest.raises(ApplianceError, match="missing"):
        Records(records.path.parent)
    assert not key.exists()


def test_the_keys_of_other_records_are_refused(records, tmp_path):
    Records(tmp_path / "other").close()
    shutil.copytree(tmp_path / "other/keys", tmp_path / "data/keys", dirs_exist_ok=True)
    with pytest.raises(ApplianceError, match="other records"):
        Records(tmp_path / "data")


def test_a_sealed_value_opens_only_in_its_own_record(records):
    with records.reading() as db:
        sealed = seal(db, "año 4152", "case:1")
        assert unseal(db, sealed, "case:1") == "año 4152"
        assert sealed != seal(db, "año 4152", "case:1")
        for value, context in ((sealed, "case:2"), (sealed[4:], "case:1"), ("{}", "case:1")):
            with pytest.raises(ApplianceError, match="altered"):
                unseal(db, value, context)


def test_an_act_that_fails_leaves_no_entry(records):
    with pytest.raises(ZeroDivisionError), records.writing() as db:
        audit.record(db, COMMAND_LINE, "test")
        raise ZeroDivisionError
    assert verify(records).sequence == 0


@pytest.mark.parametrize(
    ("script", "finding"),
    [
        ("UPDATE audit SET user_id = 'u2' WHERE sequence = 2", "entry 2 was edited"),
        ("UPDATE audit SET details = 'x' WHERE sequence = 3", "entry 3 was edited"),
        ("UPDATE audit SET at = x'00' WHERE sequence = 1", "entry 1 was edited"),
        ("DELETE FROM audit WHERE sequence = 2", "entry 2 was removed"),
        ("DELETE FROM audit WHERE sequence = 1", "entry 1 was removed"),
        ("DELETE FROM audit WHERE sequence = 3", "no audit entry"),
        ("UPDATE turns SET message = 'adiós' WHERE number = 2", "turn of audit entry 2 was edited"),
        ("UPDATE turns SET reply = '{}' WHERE number = 1", "turn of audit entry 1 was edited"),
        ("UPDATE turns SET trace = '{' WHERE number = 1", "valid JSON"),
        (
            "INSERT INTO turns (id, trace_id, conversation_id, number, created_at, outcome,"
            " milliseconds, message, reply, trace)"
            " VALUES (0, 'x', 'a', 0, '2020-01-01', 'greeting', 0, '', '{}', '{}')",
            "Turn x has no audit entry",
        ),
        ("DELETE FROM turns WHERE number = 3", "turn of audit entry 3 was removed"),
        (
            "DELETE FROM turns; INSERT INTO audit VALUES (4, '', 'cli', 'cli', 'purge', '',"
            """ '{"start": "0:", "turns_before": "9"}', '')""",
            "entry 4 was edited",
        ),
        (
            "DELETE FROM turns; DELETE FROM audit; INSERT INTO audit VALUES (4, '', 'cli', 'cli',"
            """ 'purge', '', '{"start": "4:", "turns_before": "9"}', '')""",
            "entry 4 was edited",
        ),
    ],
)
def test_tampering_is_found_and_no_purge_covers_it(records, script, finding):
    for _ in range(3):
        store(records, "a")
    assert verify(records).sequence == 3
    edit(records, script)
    with pytest.raises(ApplianceError, match=finding):
        verify(records)
    with pytest.raises(ApplianceError, match=finding):
        purge(records, COMMAND_LINE, RecordsSettings())


def test_a_cut_tail_shows_against_an_exported_head_even_once_it_has_regrown(records):
    store(records, "a")
    store(records, "b")
    head = verify(records)
    store(records, "c")
    assert verify(records, head).sequence == 3
    edit(records, "DELETE FROM audit WHERE sequence > 1; DELETE FROM turns WHERE id > 1")
    with pytest.raises(ApplianceError, match="after 1 were removed"):
        verify(records, head)
    store(records, "d")
    with pytest.raises(ApplianceError, match="not the one that was exported"):
        verify(records, head)


def test_a_purge_removes_only_the_old_and_the_chain_still_verifies(records, monkeypatch):
    store_long_ago(records, monkeypatch, 400, "ancient", "palabra antiquísima")
    first = verify(records)
    store_long_ago(records, monkeypatch, 399, "ancient")
    store_long_ago(records, monkeypatch, 40, "going-on", "palabra vieja")
    store(records, "going-on", "palabra nueva")
    head = verify(records)
    settings = RecordsSettings(retention_days=30, audit_retention_days=365)
    assert purge(records, COMMAND_LINE, settings) == Purged(3, conversations=1, entries=2, cases=0)
    assert purge(records, COMMAND_LINE, RecordsSettings()) == Purged(0, 0, 0, 0)
    store(records, "going-on")
    verify(records, head)
    records.close()
    stored = b"".join(path.read_bytes() for path in records.path.parent.glob("records.*"))
    assert b"palabra nueva" in stored
    assert b"palabra vieja" not in stored
    with pytest.raises(ApplianceError, match="purged"):
        verify(records, first)
    edit(records, "DELETE FROM turns")
    with pytest.raises(ApplianceError, match="entry 4 was removed"):
        verify(records)


def test_a_conversation_that_goes_on_keeps_no_copy_of_a_purged_turn(records, monkeypatch):
    store_long_ago(records, monkeypatch, 40, "a", "vieja")
    store(records, "a", "nueva")
    purge(records, COMMAND_LINE, RecordsSettings(retention_days=30))
    with records.reading() as db:
        assert [note.content for note in notes_of(db, "a")] == ["nueva"]
        assert [find_receipt(db, "a", key) for key in ("a-0", "a-1")] == [None, "nueva"]


def test_a_purge_removes_old_cases_unless_they_wait_for_delivery(records):
    ages = {"old": 400, "waiting": 400, "recent": 40}
    with records.writing() as db:
        for folio, days in ages.items():
            add_case(
                db, Case(folio, "f", "n", "d", "c", "cli", "u", ago(days=days), "{}", None, [])
            )
        outbox.enqueue(db, "waiting", "core", "general", 30)
    settings = RecordsSettings(retention_days=30, case_retention_days=365)
    assert purge(records, COMMAND_LINE, settings).cases == 1
    with records.reading() as db:
        assert [folio for folio in ages if find_case(db, folio)] == ["waiting", "recent"]


def test_exports_hold_masked_text_and_no_formula(records):
    store(records, "a", '=HYPERLINK("x");+1')
    store(records, "a", "su nip es 4821")
    lines, table = io.StringIO(), io.StringIO()
    write_json_lines(exported(records), lines)
    write_csv(exported(records), table)
    messages = [json.loads(line)["message"] for line in lines.getvalue().splitlines()]
    assert messages == ['=HYPERLINK("x");+1', "su nip es [NIP]"]
    rows = list(csv.DictReader(io.StringIO(table.getvalue())))
    assert [row["message"] for row in rows] == ['\'=HYPERLINK("x");+1', "su nip es [NIP]"]
    assert f"{rows[-1]['sequence']}:{rows[-1]['signature']}" == str(verify(records))
