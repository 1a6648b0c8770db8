"""Each way of installing, run outside the checkout. Needs root, strace and a package index.

To stay cheap, the two pip installs see this environment's packages and prepared models. The bundle
is made by the installed wheel, and what it installs shares nothing with this environment.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from appliance.operations.bundling import wheels
from tests.system.test_ocr import picture

ROOT = Path(__file__).parents[2]
PORT = 8000  # In a network namespace of its own.
OUTSIDE = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, **options):
    options = {"env": OUTSIDE, "cwd": "/"} | options
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def install(folder, requirement):
    """The new environment's `appliance`."""
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/*/site-packages"))
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if "appliance" not in path.name and path.suffix != ".pth":
            (packages / path.name).symlink_to(path)
    native = ("--find-links", wheels.native_wheels(), "--only-binary", ",".join(wheels.NATIVE))
    run(folder / "bin/python", "-m", "pip", "install", *native, requirement)
    return folder / "bin/appliance"


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return install(folder / "venv", next(folder.glob("*.whl")))


@pytest.fixture
def from_git(tmp_path):
    return install(tmp_path / "venv", f"git+{ROOT.as_uri()}")


@pytest.mark.parametrize("way", ["from_wheel", "from_git"])
def test_up_answers_in_an_empty_folder(way, request, tmp_path):
    program = request.getfixturevalue(way)
    (site := tmp_path / "empty").mkdir()
    where = run(program.with_name("python"), "-c", "import appliance; print(appliance.__file__)")
    assert where.startswith(str(program.parents[1]))

    command = [program, "up", "--port", "0"]
    with subprocess.Popen(command, cwd=site, env=OUTSIDE, stdout=subprocess.PIPE, text=True) as up:
        try:
            url = up.stdout.readline().split()[-1]
            token = run(program, "tokens", "create", "t", cwd=site).strip()
            headers = {"Authorization": f"Bearer {token}"}
            message = {"text": "¿cuánto tarda un escalamiento?"}
            with httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as client:
                body = {"conversation_id": "c", "user_id": "u", "message": message}
                assert client.post("/chat", json=body).json()["outcome"] == "answer"
                assert client.get("/login").status_code == 200
        finally:
            up.terminate()
            up.communicate()
    assert list(site.glob("config/flows/*.toml"))


def offline(folder, *command):
    """Runs it with only loopback, an empty home, and no compiler, pip or tesseract on its path."""
    for name in ("home", "bin"):
        (folder / name).mkdir()
    for name in ("sh", "tail", "sha256sum"):
        (folder / "bin" / name).symlink_to(shutil.which(name))
    python = folder / "bin" / f"python{sysconfig.get_python_version()}"
    python.symlink_to(Path(sys.executable).resolve())
    namespace = ("unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")
    trace = ("strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=%network,execve")
    bare = ("env", "-i", f"HOME={folder}/home", f"PATH={folder}/bin", python, "-I")
    output = run(*namespace, *trace, "-o", folder / "trace", *bare, *command)
    return output, (folder / "trace").read_text(errors="replace")


def attempts(trace):
    """Every address that was called or written to. Name lookups are among them."""
    calls = "\n".join(re.findall(r"(?m)^\d+ +(?:connect|sendto|sendmsg|sendmmsg)\(.*", trace))
    addresses = re.findall(r'sin6?_port=htons\((\d+)\).*?"([^"]+)"', calls)
    sockets = re.findall(r'sun_path=@?"([^"]+)"', calls)
    # glibc asks nscd, where there is one, for the current user's name.
    return {f"{host}:{port}" for port, host in addresses} | set(sockets) - {"/var/run/nscd/socket"}


def test_the_trace_shows_what_a_childs_thread_tries(tmp_path):
    calls = (
        "import socket, threading\n"
        "def call():\n"
        "    with socket.create_server(('127.0.0.1', 443)):\n"
        "        socket.create_connection(('127.0.0.1', 443))\n"
        "    with socket.socket(type=socket.SOCK_DGRAM) as own:\n"
        "        own.bind(('127.0.0.1', 53))\n"
        "        own.sendto(b'?', own.getsockname())\n"
        "threading.Thread(target=call).start()"
    )
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {calls!r}])"

    _, trace = offline(tmp_path, "-c", parent)

    assert attempts(trace) == {"127.0.0.1:443", "127.0.0.1:53"}


@pytest.fixture(scope="module")
def visit(from_wheel, tmp_path_factory):
    builder, documents, server = map(tmp_path_factory.mktemp, ("builder", "documents", "server"))
    checksum, bundle = run(from_wheel, "bundle", cwd=builder).split()
    assert run("sha256sum", builder / bundle).startswith(checksum)
    for name in ("config", "corpus"):
        shutil.copytree(ROOT / name, documents / name)
    (documents / "config/appliance.toml").write_text(
        '[routing]\nmodel = "always"\n[models]\nchoose_seconds = 120\n'
    )
    picture().save(documents / "corpus/reposicion.pdf", resolution=200)
    script = Path(__file__).with_name("offline_visit.py")
    output, trace = offline(server, script, builder / bundle, server, documents, str(PORT))
    release = (server / "opt/current").resolve()
    (builder / bundle).unlink()
    return SimpleNamespace(**json.loads(output), trace=trace, folder=server, release=release)


def test_nothing_calls_out_from_installing_to_restoring(visit):
    assert visit.interfaces == ["lo"]
    assert attempts(visit.trace) == {f"127.0.0.1:{PORT}"}
    assert not list((visit.folder / "home").iterdir())


def test_the_offline_server_answers_with_all_three_models(visit):
    assert visit.new_site == []
    assert [reply["outcome"] for reply in visit.replies] == ["answer", "answer"]
    assert 'appliance_stage_seconds_count{stage="model"} 2.0' in visit.metrics
    assert "appliance_degraded_turns_total 0.0" in visit.metrics
    assert {it["level"] for it in visit.doctor["findings"] if it["check"] != "memory"} == {"ok"}
    assert visit.history["turn_count"] == 2


def test_a_scan_is_read_by_the_bundles_own_tesseract(visit):
    source = visit.replies[1]["sources"][0]
    assert (source["source"], source["ocr"]) == ("reposicion", True)
    started = re.findall(r'execve\("([^"]*tesseract)"', visit.trace)
    assert all(program.startswith(str(visit.folder)) for program in started)
    env = {"LD_LIBRARY_PATH": str(visit.release / "ocr/lib")}
    linked = re.findall(
        r"=> (\S+)", run(shutil.which("ldd"), visit.release / "ocr/tesseract", env=env)
    )
    shared = {Path(it).name.partition(".")[0] for it in linked if str(visit.release) not in it}
    assert shared <= {"libc", "libm", "libresolv", "libpthread", "libdl", "librt"}


def test_the_release_is_what_its_checksums_and_sbom_say(visit):
    run("sha256sum", "--check", "--quiet", "SHA256SUMS", cwd=visit.release)
    components = json.loads((visit.release / "sbom.cdx.json").read_text())["components"]
    listed = {it["name"]: it for it in components}
    packages = visit.release.glob("venv/lib/*/site-packages/*.dist-info")
    installed = {path.name.partition("-")[0].replace("_", "-").lower() for path in packages}

    assert installed == {*wheels.serving_versions(), "appliance"} <= set(listed)
    assert not installed & wheels.PREPARING
    assert sum(it["type"] == "machine-learning-model" for it in components) == 3
    assert listed["tesseract-ocr-spa"]["purl"].startswith("pkg:deb/")
    assert "Apache" in (visit.release / "licences/libtesseract5/copyright").read_text()
    assert "non-commercial" in (visit.release / "licences/INDEX.txt").read_text()
    assert (visit.release / "docs/models.md").exists()


def test_installing_again_reuses_the_release(visit):
    assert "Unpacking" not in visit.again
    assert list(visit.release.parent.iterdir()) == [visit.release]


@pytest.mark.parametrize("name", ["appliance", "appliance-index", "appliance-backup"])
def test_the_installed_units_are_valid_and_confined(visit, name):
    units = sorted((visit.release / "systemd").glob(f"{name}.*"))
    # It only warns of a mistyped key.
    command = ["systemd-analyze", "verify", "--man=no", *units]
    verified = subprocess.run(command, capture_output=True, text=True)
    assert (verified.returncode, verified.stderr) == (0, "")
    run("systemd-analyze", "security", "--offline=yes", "--threshold=20", units[0])
    for line in re.findall(r"(?m)^ExecStart=(.*)", units[0].read_text()):
        assert line.startswith(str(visit.folder))
        assert "Usage:" in run(*line.split(), "--help")
