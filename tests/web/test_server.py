"""`appliance up` and `appliance serve`, as processes."""

import json
import os
import socket
import ssl

import httpx
import pytest
from click.testing import CliRunner

from appliance.cli.main import main
from appliance.errors import ApplianceError
from appliance.settings.server import ServerSettings
from appliance.settings.site import Settings, Site
from appliance.web.server import check_exposure, listen
from tests.certificates import write_certificate
from tests.web.fixtures import ROOT

# Python loads this in the server and in every worker that the server starts.
WATCH = """
import os, sys

def watch(event, args):
    if event in ("socket.bind", "socket.connect", "socket.sendto", "socket.sendmsg"):
        host = args[1][0] if isinstance(args[1], tuple) else None
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = args[0]
    else:
        return
    if host is not None:
        with open(os.path.join(os.path.dirname(__file__), "hosts"), "a") as file:
            print(host, file=file)
        if host not in ("127.0.0.1", "::1"):
            raise OSError("beyond loopback")

sys.addaudithook(watch)
"""


def run(site, *arguments):
    return CliRunner().invoke(main, ["--site", str(site), *arguments])


def test_up_goes_from_nothing_to_answers_on_loopback_alone_and_a_restart_remembers(serve, tmp_path):
    site, watch = tmp_path / "new", tmp_path / "watch"
    watch.mkdir()
    (watch / "sitecustomize.py").write_text(WATCH)
    env = {"PYTHONPATH": os.pathsep.join((str(ROOT), str(watch)))}
    first = serve(site, "up", env | {"APPLIANCE_SERVER_PROXIES": '["127.0.0.0/8"]'})
    link = first.process.stdout.readline().split()[-1]
    token = run(site, "tokens", "create", "tests").stdout.removesuffix("\n")

    def say(client, text):
        body = {"conversation_id": "c", "user_id": "u", "message": {"text": text}}
        return client.post("/chat", json=body, headers={"Authorization": f"Bearer {token}"}).json()

    with httpx.Client(base_url=first.url, timeout=60, trust_env=False) as client:
        entered = client.get(link, headers={"X-Forwarded-For": "192.0.2.7"})
        assert "Secure" in entered.headers["set-cookie"]
        assert '"address": "192.0.2.7"' in run(site, "audit", "export").stdout
        reply = say(client, "¿cuánto tarda un escalamiento?")
    assert reply["outcome"] == "answer"
    first.process.terminate()
    assert first.process.wait(60) == 0
    log = first.log.read_text()
    lines = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert [line["trace_id"] for line in lines if line.get("route") == "/chat"] == [
        reply["trace_id"]
    ]
    for secret in ("tarda", token, link.partition("code=")[2], "Traceback"):
        assert secret not in log

    certificate, key = write_certificate(tmp_path)
    env["APPLIANCE_SERVER_TLS_CERTIFICATE"] = str(certificate)
    env["APPLIANCE_SERVER_TLS_KEY"] = str(key)
    second = serve(site, "up", env)
    assert "Indexing" in log and "Indexing" not in second.log.read_text()
    trusted = ssl.create_default_context(cafile=certificate)
    with httpx.Client(base_url=second.url, timeout=60, trust_env=False, verify=trusted) as client:
        entered = client.get(second.process.stdout.readline().split()[-1])
        assert "Secure" in entered.headers["set-cookie"]
        assert client.get("/conversations/none").status_code == 404
        assert entered.headers["strict-transport-security"]
        reply = say(client, "¿y quién es el responsable?")
    assert "escalamiento" in reply["sources"][0]["source"]
    assert "127.0.0.1" in (hosts := set((watch / "hosts").read_text().split()))
    assert hosts <= {"127.0.0.1", "::1"}


def test_responses_do_not_wait_for_acknowledgements(tmp_path):
    with (
        listen(Site(tmp_path, Settings(server=ServerSettings(port=0)))) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_beyond_loopback_it_needs_tls_or_a_declared_proxy():
    for host in ("127.0.0.1", "::1", "localhost"):
        check_exposure(ServerSettings(host=host))
    for host in ("0.0.0.0", "::", "192.0.2.1", "servidor"):
        check_exposure(ServerSettings(host=host, proxies=["192.0.2.0/24"]))
        check_exposure(ServerSettings(host=host, tls_certificate="a", tls_key="b"))
        with pytest.raises(ApplianceError, match=r"server\.proxies"):
            check_exposure(ServerSettings(host=host))


@pytest.mark.parametrize(
    ("command", "settings", "cause"),
    [
        ("serve", "", "appliance index"),
        ("up", "", "corpus"),
        ("serve", "[server]\nprot = 1", "unknown setting 'server.prot'"),
        ("serve", "[server]\ntls_key = 'k'", "go together"),
        ("serve", "[server]\ntls_key = 'k'\ntls_certificate = 'c'", "Cannot load c"),
        ("serve", "[ldap]\nurl = 'ldaps://127.0.0.1'", "bind_dn"),
    ],
)
def test_what_keeps_it_from_starting_is_said_in_one_line(tmp_path, command, settings, cause):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/appliance.toml").write_text(settings)
    result = run(tmp_path, command, "--port", "0")
    assert result.exit_code == 1
    assert result.stderr.splitlines()[-1].startswith("Error: ")
    assert cause in result.stderr.splitlines()[-1]
    assert not list(tmp_path.glob("corpus/*"))


def test_a_port_in_use_a_missing_model_and_a_stale_limit_are_named(sample_site, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run(sample_site.root, "serve", "--port", str(taken.getsockname()[1]))
    assert "already in use" in result.stderr
    monkeypatch.setenv("APPLIANCE_ACCESS_FOLDERS", '{"pld": ["legal"]}')
    assert "limits 'pld/'" in run(sample_site.root, "serve", "--port", "0").stderr
    monkeypatch.setenv("APPLIANCE_MODELS_DIR", "none")
    assert "models fetch" in run(sample_site.root, "serve", "--port", "0").stderr
