"""`init`, `tokens`, `users` and `audit`."""

import csv
import io
import json
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from appliance.access.sign_in import sign_in
from appliance.access.tokens import token_holder
from appliance.cli.main import main
from appliance.errors import ApplianceError
from appliance.provisioning.sites import has_content
from appliance.records.database import Records
from appliance.settings.site import load_site


@pytest.fixture
def run(tmp_path):
    def invoke(line, typed=None):
        arguments = ["--site", str(tmp_path), *line.split()]
        return CliRunner().invoke(main, arguments, typed, catch_exceptions=False)

    return invoke


def test_init_copies_the_sample_and_never_over_anything(run, tmp_path):
    assert run(f"init {tmp_path}/a").exit_code == 0
    table = tmp_path / "a/corpus/procesos.csv"
    assert list(tmp_path.glob("a/config/domains/*.toml"))
    assert not [path for path in tmp_path.rglob("*") if path.is_symlink()]
    table.write_text("mine")
    assert "already holds" in run(f"init {tmp_path}/a").stderr
    assert table.read_text() == "mine"


def test_an_empty_site_stays_without_samples(run, tmp_path):
    assert not has_content(tmp_path)
    assert run(f"init {tmp_path} --empty").exit_code == 0
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["appliance.toml"]
    assert has_content(load_site(tmp_path).root)


def test_a_token_is_printed_alone_stored_hashed_and_revocable(run, tmp_path):
    first = run("tokens create gateway --role auditor --group Legal").stdout
    second = run("tokens create gateway").stdout.strip()
    assert first == first.strip() + "\n" and len(first.split()) == 1
    assert first.strip().encode() not in (tmp_path / "data/records.sqlite").read_bytes()
    assert "not a role" in run("tokens create x --role jefe").stderr
    with closing(Records(tmp_path / "data")) as records, records.reading() as db:
        holder = token_holder(db, first.strip())
        assert (holder.roles, holder.groups) == ({"employee", "auditor"}, {"legal"})
        assert run(f"tokens revoke {holder.id}").exit_code == 0
        assert token_holder(db, first.strip()) is None
        assert token_holder(db, second).groups == set()
    assert [line.split()[0] for line in run("tokens list").stdout.splitlines()] == ["token:2"]
    assert "No live token" in run("tokens revoke token:1").stderr


def test_accounts_are_managed_and_every_act_is_audited(run, tmp_path):
    assert "12 to 256" in run("users add ana", "corta\n").stderr
    assert "64 letters" in run("users add (instalador)", "una frase larga\n").stderr
    assert run("users add Ana --role operator --group pld", "una frase larga\n").exit_code == 0
    assert "exists" in run("users add ANA", "una frase larga\n").stderr
    assert "no account" in run("users disable luis").stderr
    run("users set ana --role owner")
    run("users password ana", "otra frase más larga\n")
    run("users disable ana")
    assert run("users list").stdout == "ana\tlocal\tdisabled\temployee,owner\tpld\n"
    with closing(Records(tmp_path / "data")) as records:
        for _ in range(5):
            with pytest.raises(ApplianceError, match="wrong"):
                sign_in(records, load_site(tmp_path), "ana", "otra frase más larga", "")
        run("users enable ana")
        sign_in(records, load_site(tmp_path), "ana", "otra frase más larga", "")
    assert [json.loads(line)["action"] for line in run("audit export").stdout.splitlines()] == [
        *("user.add", "user.set", "user.password", "user.disable"),
        *["sign_in.refused"] * 5,
        *("user.enable", "sign_in", "audit.export"),
    ]


def test_audit_verifies_against_a_head_and_exports_by_day(run, tmp_path):
    assert "no records" in run("audit verify").stderr
    run("tokens create a")
    today = load_site(tmp_path).today()
    table = run(f"audit export --format csv --since 2020-01-01 --until {today}").stdout_bytes
    rows = csv.DictReader(io.StringIO(table.decode("utf-8-sig")))
    assert next(rows)["action"] == "token.create"
    assert run("audit export --until 2020-01-01").stdout == ""
    assert run("audit purge").stdout.startswith("Removed 0 turns")
    head = run("audit head").stdout.strip()
    assert run(f"audit verify --head {head}").exit_code == 0
    assert "not a head" in run("audit verify --head 12").stderr
    with closing(sqlite3.connect(tmp_path / "data/records.sqlite")) as db:
        db.executescript("DELETE FROM audit WHERE sequence > 1")
    result = run(f"audit verify --head {head}")
    assert (result.exit_code, "were removed" in result.stderr) == (1, True)
