import os
from contextlib import closing

import pytest

from appliance.errors import ApplianceError
from appliance.indexing.rollback import roll_back
from appliance.records.audit import entries
from appliance.records.database import Records


def test_a_rollback_returns_to_the_previous_snapshot_until_the_next_run(bank):
    assert "no previous snapshot" in bank.cli("index", "--rollback").output
    shelf = bank.shelf()
    first = shelf.current().name
    bank.policy("tarjetas", 21)
    bank.index()
    assert bank.index().outcome == "unchanged"
    assert "21 días" in bank.text(shelf=shelf)
    assert bank.cli("index", "--rollback").exit_code == 0
    assert shelf.current().name == first
    assert "20 días" in bank.text(shelf=shelf)
    assert bank.cli("index", "--rollback").exit_code == 1
    bank.index()
    assert "21 días" in bank.text(shelf=shelf)


def test_a_rollback_undoes_no_deletion_rename_or_withdrawal(bank):
    shelf = bank.shelf()
    shelf.current()
    (bank.corpus / "boveda.md").unlink()
    (bank.corpus / "procesos.csv").unlink()
    (bank.corpus / "cheques.md").rename(bank.corpus / "chequeras.md")
    (bank.corpus / "tarjetas.md").rename(bank.corpus / "plasticos.md")
    bank.index()
    bank.cli("withdraw", "plasticos.md")
    bank.cli("index", "--rollback")
    assert bank.paths(shelf=shelf) == bank.paths() == ["chequeras.md"]
    assert not shelf.current().table.processes

    bank.policy("boveda", 31)
    bank.index()
    bank.cli("index", "--rollback")
    assert bank.paths() == ["chequeras.md"]


def test_a_rollback_to_another_embedder_s_snapshot_is_refused(bank):
    (bank.corpus / "boveda.md").unlink()
    served = bank.index().snapshot
    with pytest.raises(ApplianceError, match="other models"):
        roll_back(bank.data, "another")
    assert bank.shelf().current().name == served


def test_a_withdrawal_acts_at_once_and_can_be_undone(bank, talk):
    assistant = bank.assistant()

    def quoted():
        question = "¿En cuántos días se repone la tarjeta robada?"
        return "20 días" in talk(assistant, question).reply.response

    assert quoted()
    for name in ("tarjetas", "corpus/tarjetas.md", str(bank.corpus / "tarjetas.md")):
        assert "tarjetas.md is withdrawn" in bank.cli("withdraw", name).stdout
        assert not quoted()
        assert "tarjetas.md" in bank.cli("withdraw").stdout
        assert bank.cli("withdraw", "--undo", name).exit_code == 0
        assert quoted()
    assert bank.cli("withdraw").stdout == "Nothing is withdrawn.\n"


def test_a_withdrawal_follows_the_file_through_edits_and_renames(bank):
    bank.cli("withdraw", "tarjetas.md")
    bank.policy("tarjetas", 21)
    report = bank.index()
    assert "changed since it was withdrawn" in report.warnings[0].text
    assert {d.path: d.status for d in report.documents}["tarjetas.md"] == "withdrawn"
    (bank.corpus / "tarjetas.md").rename(bank.corpus / "plasticos.md")
    bank.index()
    assert bank.paths() == ["boveda.md", "cheques.md"]
    bank.cli("withdraw", "--undo", "plasticos.md")
    assert "21 días" in bank.text()


def test_withdrawing_the_table_stops_its_answers_and_leaves_the_documents(bank, talk):
    assistant, question = bank.assistant(), "¿Cuánto tarda la emisión de fianzas?"
    assert "40 días" in talk(assistant, question).reply.response
    bank.cli("withdraw", "procesos.csv")
    assert "40 días" not in talk(assistant, question).reply.response
    assert len(bank.paths(shelf=assistant.shelf)) == 3
    bank.cli("withdraw", "--undo", "procesos.csv")
    assert "40 días" in talk(assistant, question).reply.response


def test_an_unknown_or_ambiguous_name_withdraws_nothing(bank):
    for folder, subject in (("a", "boveda"), ("b", "cheques")):
        (bank.corpus / folder).mkdir()
        (bank.corpus / f"{subject}.md").rename(bank.corpus / folder / "norma.md")
    bank.index()
    assert "a/norma.md or b/norma.md" in bank.cli("withdraw", "norma.md").output
    assert "No file named nada.md" in bank.cli("withdraw", "nada.md").output
    assert bank.cli("withdraw", "--undo", "tarjetas.md").exit_code == 1
    assert not bank.shelf().withdrawn()


def test_a_file_renamed_since_the_last_run_is_withdrawn_under_both_names(bank):
    (bank.corpus / "tarjetas.md").rename(bank.corpus / "plasticos.md")
    assert "with its copies (tarjetas.md)" in bank.cli("withdraw", "plasticos.md").stdout
    assert "20 días" not in bank.text()


def test_withdrawals_and_rollbacks_are_audited(bank):
    first = bank.shelf().current().name
    (bank.corpus / "boveda.md").unlink()
    bank.index()
    for line in ("withdraw cheques", "withdraw --undo cheques", "index --rollback"):
        bank.cli(*line.split())
    with closing(Records(bank.data)) as records, records.reading() as db:
        acts = [(row.action, row.subject) for row in db.execute(entries.select())]
    assert acts[-3:] == [
        ("document.withdraw", "cheques.md"),
        ("document.restore", "cheques.md"),
        ("index.rollback", first),
    ]


def test_another_user_cannot_leave_files_that_the_server_could_not_read(bank, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: bank.data.stat().st_uid + 1)
    for arguments in (["index"], ["withdraw", "cheques.md"]):
        assert "Run this as the server's user" in bank.cli(*arguments).output
    assert not bank.shelf().withdrawn()
