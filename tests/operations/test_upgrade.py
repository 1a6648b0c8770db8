import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from appliance.access.accounts import find_account, password_matches
from appliance.access.tokens import token_holder
from appliance.errors import ApplianceError
from appliance.records import database, outbox
from appliance.records.cases import find_case
from appliance.records.conversations import turns_of
from appliance.records.database import FILE, Records, known_revisions
from appliance.records.verification import parse_head, verify
from appliance.turn.assistant import Assistant
from appliance.turn.cases import content_of
from tests.operations.conversations import FAULT, INCIDENT, QUESTION, say
from tests.operations.freeze_release import PASSWORD, RELEASES, give_invented_keys

RELEASED = [path.name for path in RELEASES.iterdir()]


def lay_out(release, data):
    give_invented_keys(data)
    shutil.copyfile(RELEASES / release / FILE, data / FILE)
    return json.loads((RELEASES / release / "facts.json").read_text())


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return list(connection.iterdump())


@pytest.mark.parametrize("release", RELEASED)
def test_the_records_of_every_release_still_work(release, sample_site, models):
    facts = lay_out(release, sample_site.data)

    with closing(Records(sample_site.data)) as records:
        with records.reading() as db:
            assert turns_of(db, "question")[0].message == QUESTION
            assert FAULT in content_of(find_case(db, facts["folio"])).values.values()
            assert [it.folio for it in outbox.undelivered(db)] == [facts["folio"]]
            assert password_matches(find_account(db, "caja1"), PASSWORD)
            assert token_holder(db, facts["invented_token"])
        assistant = Assistant(sample_site, models)
        assert say(assistant, records, "half", INCIDENT[3]).conversation_id == "half"
        assert say(assistant, records, "question", QUESTION).outcome == "answer"
        head = parse_head(facts["head"])
        assert verify(records, head).sequence > head.sequence


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Current records, under a release with one more migration."""
    lay_out(RELEASED[0], tmp_path / "data")
    Records(tmp_path / "data").close()
    shutil.rmtree(tmp_path / "data" / "before-upgrade", ignore_errors=True)

    def install(statement):
        last = known_revisions()[-1]
        shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
        (tmp_path / "migrations" / "versions" / "9999_next.py").write_text(
            f"from alembic import op\nrevision, down_revision = '9999', '{last}'\n"
            f"def upgrade():\n    op.execute('{statement}')\n"
        )
        monkeypatch.setattr(database, "MIGRATIONS", tmp_path / "migrations")
        return tmp_path / "data", f"records-{last}.sqlite"

    return install


def test_an_upgrade_copies_the_records_before_it_migrates(next_release):
    data, name = next_release("DELETE FROM outbox")
    before = dump(data / FILE)

    Records(data).close()

    assert dump(data / "before-upgrade" / name) == before != dump(data / FILE)
    assert (data / "before-upgrade" / name).stat().st_mode & 0o077 == 0


def test_nothing_is_migrated_if_the_copy_cannot_be_made(next_release):
    data, _ = next_release("DELETE FROM outbox")
    before = dump(data / FILE)
    (data / "before-upgrade").write_text("in the way")

    with pytest.raises(OSError, match="before-upgrade"):
        Records(data)

    assert dump(data / FILE) == before


def test_doctor_reports_a_pending_migration_and_leaves_it(next_release, run):
    data, _ = next_release("DELETE FROM outbox")
    before = dump(data / FILE)

    assert "of an earlier release" in run(data.parent, "doctor").stdout
    assert dump(data / FILE) == before


def test_records_and_backups_of_a_newer_release_are_refused(next_release, monkeypatch, run):
    own = database.MIGRATIONS
    data, _ = next_release("DELETE FROM outbox")
    backup = run(data.parent, "backup").stdout.strip()
    monkeypatch.setattr(database, "MIGRATIONS", own)
    before = dump(data / FILE)

    with pytest.raises(ApplianceError, match="newer release"):
        Records(data)

    assert dump(data / FILE) == before
    assert "newer release" in run(data.parent / "standby", "restore", backup).stderr
