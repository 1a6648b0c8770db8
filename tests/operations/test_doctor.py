import json
import shutil
import socket
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from appliance.inference.installation import RECORD
from appliance.knowledge.report import Failure, last_report, save_report
from appliance.operations.doctor import machine, network
from appliance.operations.doctor.examination import CHECKS, examine
from appliance.operations.last_backup import note_backup
from appliance.records import outbox
from appliance.settings.site import load_site
from tests.certificates import write_certificate

TLS = '[server]\ntls_certificate = "config/server.pem"\ntls_key = "config/server.key"\n'


def complaints(site, name, settings=None):
    if settings:
        (site.config / "appliance.toml").write_text(settings)
    findings = examine(load_site(site.root), {name: CHECKS[name]})
    return " ".join(f"{it.level}: {it.text}" for _, it in findings if it.level != "ok")


def test_a_sound_site_passes_every_check(run, used):
    run(used.root, "backup")

    result = run(used.root, "doctor", "--json")

    report = json.loads(result.stdout)
    assert (result.exit_code, report["ok"]) == (0, True)
    assert {row["check"] for row in report["findings"]} == {*CHECKS, "listening"}
    unwell = {row["check"] for row in report["findings"] if row["level"] != "ok"}
    assert unwell <= {"ocr", "memory", "disk"}  # These depend on the machine.


def test_an_empty_site_gets_every_remedy_and_is_left_empty(run, tmp_path, monkeypatch):
    monkeypatch.delenv("APPLIANCE_MODELS_DIR")
    monkeypatch.setenv("APPLIANCE_SERVER_HOST", "0.0.0.0")
    monkeypatch.setenv("PATH", str(tmp_path))

    result = run(tmp_path, "doctor")

    assert result.exit_code == 1
    for remedy in ("appliance models fetch", "server.proxies", "tesseract-ocr-spa"):
        assert remedy in result.stdout
    assert not list(tmp_path.iterdir())


def test_a_machine_that_is_too_small(sample_site, tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "baseline_flags", lambda: ["avx9"])
    assert "failure: This CPU lacks avx9" in complaints(sample_site, "cpu")

    monkeypatch.setattr(machine, "MEMORY_LIMIT", tmp_path / "limit")
    for gigabytes, said in ((1, "failure: 1.0 GB cannot"), (2, "warning: 2.0 GB may run out")):
        (tmp_path / "limit").write_text(f"{gigabytes << 30}\n")
        assert said in complaints(sample_site, "memory")

    for free, level in ((1 << 20, "failure"), (1 << 29, "warning")):
        monkeypatch.setattr(shutil, "disk_usage", lambda _, free=free: SimpleNamespace(free=free))
        assert complaints(sample_site, "disk").startswith(level)

    monkeypatch.setattr(machine, "MOUNTS", tmp_path / "mounts")
    (tmp_path / "mounts").write_text(f"a / ext4 rw 0 0\nb:/c {sample_site.root} nfs4 rw 0 0\n")
    assert "is on nfs4" in complaints(sample_site, "disk")


@pytest.mark.parametrize("fault", ["checksum", "other results"])
def test_models_that_differ_from_their_record(sample_site, tmp_path, monkeypatch, fault):
    (folder := tmp_path / "models").mkdir()
    record = json.loads((sample_site.models / RECORD).read_text())
    for part in record["parts"].values():
        (folder / part["folder"]).symlink_to(sample_site.models / part["folder"])
    part = record["parts"]["language_model"]
    if fault == "checksum":
        part["files"]["model.gguf"]["sha256"] = "0" * 64
    else:
        part["reference"] = [value + 1 for value in part["reference"]]
    (folder / RECORD).write_text(json.dumps(record))
    monkeypatch.setenv("APPLIANCE_MODELS_DIR", str(folder))

    assert fault in complaints(sample_site, "models")


def test_an_old_failed_or_missing_index(sample_site):
    then = datetime.now(UTC) - timedelta(hours=50)
    changes = {"finished_at": then, "failure": Failure(at=then, cause="The share is gone.")}
    save_report(sample_site.data, last_report(sample_site.data).model_copy(update=changes))
    said = complaints(sample_site, "index")
    assert "50 h ago. Run `appliance index`" in said
    assert "The share is gone." in said

    shutil.rmtree(sample_site.data / "snapshots")
    assert "failure: This site has no index" in complaints(sample_site, "index")


def test_a_broken_procedure(sample_site):
    (sample_site.config / "flows" / "queja.toml").write_text("name = ")

    assert "queja.toml is not valid TOML" in complaints(sample_site, "configuration")


def test_records_that_are_paused_altered_keyless_or_unreadable(used):
    outbox.pause(used.site.data)
    assert "appliance outbox resume" in complaints(used.site, "records")
    with used.records.writing() as db:
        db.exec_driver_sql("DELETE FROM turns WHERE number = 2")
    assert "was removed" in complaints(used.site, "records")
    (used.site.data / "keys" / "seal.key").unlink()
    assert "seal.key is missing" in complaints(used.site, "records")
    used.records.close()
    used.records.path.write_bytes(b"x" * 4096)
    assert "restore a backup" in complaints(used.site, "records")


def test_a_missing_or_old_backup(used):
    assert "never been backed up" in complaints(used.site, "backup")
    note_backup(used.site.data, datetime.now(UTC) - timedelta(days=3), used.root / "old.tar")
    assert "72 h ago" in complaints(used.site, "backup")


@pytest.mark.parametrize(
    ("name", "mode", "remedy"),
    [
        ("data", 0o755, "chmod 700"),
        ("config/server.key", 0o644, "chmod 600"),
        ("config/flows", 0o777, "chmod o-w"),
    ],
)
def test_files_open_to_other_users(sample_site, name, mode, remedy):
    write_certificate(sample_site.config)[1].chmod(0o600)
    assert not complaints(sample_site, "permissions", TLS)

    (sample_site.root / name).chmod(mode)

    assert f"`{remedy} {sample_site.root / name}`" in complaints(sample_site, "permissions")


@pytest.mark.parametrize(
    ("hours", "level", "said"),
    [
        (0, "", ""),
        (20, "warning", "expires on"),
        (25, "failure", "expired"),
        (-25, "failure", "clock"),
    ],
)
def test_a_certificate_that_is_good_for_a_day(sample_site, monkeypatch, hours, level, said):
    write_certificate(sample_site.config)
    then = datetime.now(UTC) + timedelta(hours=hours)
    monkeypatch.setattr(network, "datetime", SimpleNamespace(now=lambda _: then))
    monkeypatch.setattr(network, "_RENEWAL", timedelta(hours=12))

    found = complaints(sample_site, "certificate", TLS)

    assert found.partition(":")[0] == level
    assert said in found


def test_live_asks_the_running_server(run, running, monkeypatch):
    monkeypatch.setenv("APPLIANCE_SERVER_PORT", running.url.rpartition(":")[2])
    assert run(running.site.root, "doctor", "--live").exit_code == 0

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("APPLIANCE_SERVER_PORT", str(closed.getsockname()[1]))
        result = run(running.site.root, "doctor", "--live")
    assert (result.exit_code, "does not answer" in result.stdout) == (1, True)
