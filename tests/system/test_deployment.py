"""The shipped nginx configuration, TLS, and what doctor needs a system for. Needs root."""

import json
import os
import re
import socket
import ssl
import subprocess
import time
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner

from appliance.access.accounts import add_account
from appliance.access.principal import COMMAND_LINE
from appliance.cli.main import main
from appliance.operations.doctor.examination import CHECKS, examine
from appliance.records import audit
from appliance.records.database import Records
from appliance.turn.scans import LARGEST_SCAN
from tests.certificates import write_certificate
from tests.system.test_directory import free_ports, site_with, slapd  # noqa: F401
from tests.web.fixtures import PASSWORD

SHIPPED = Path(__file__).parents[2] / "deploy/nginx/appliance.conf"


@pytest.fixture
def proxied(sample_site, serve, tmp_path):
    """A client of nginx, which is in front of a real server."""
    served = serve(sample_site, env={"APPLIANCE_SERVER_PROXIES": '["127.0.0.1"]'})
    certificate, key = write_certificate(tmp_path)
    (port,), text = free_ports(1), SHIPPED.read_text()
    for shipped, own in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8000": served.url.removeprefix("http://"),
        "/etc/ssl/appliance/server.crt": certificate,
        "/etc/ssl/appliance/server.key": key,
        "/var/log/nginx": tmp_path,
    }.items():
        assert shipped in text
        text = text.replace(shipped, str(own))
    (tmp_path / "nginx.conf").write_text(f"daemon off; pid pid; events {{}} http {{\n{text}\n}}")
    command = ["/usr/sbin/nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    trust = ssl.create_default_context(cafile=certificate)
    transport = httpx.HTTPTransport(verify=trust, local_address="127.0.0.7")
    client = httpx.Client(base_url=f"https://127.0.0.1:{port}", transport=transport, timeout=60)
    with subprocess.Popen(command) as nginx, client:
        try:
            while nginx.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.02)
            yield client
        finally:
            nginx.terminate()


def test_an_employee_signs_in_and_converses_through_nginx(proxied, sample_site, tmp_path):
    with closing(Records(sample_site.data)) as records:
        with records.writing() as db:
            add_account(db, COMMAND_LINE, "caja1", PASSWORD, (), ())
        csrf = re.search(r'name="csrf" value="([^"]+)"', proxied.get("/login?next=/zanahoria").text)
        form = {"username": "caja1", "password": PASSWORD, "csrf": csrf[1]}

        entered = proxied.post("/login", data=form, headers={"X-Forwarded-For": "127.0.0.9"})

        with records.reading() as db:
            entry = db.execute(audit.entries.select().where(audit.entries.c.action == "sign_in"))
            assert json.loads(entry.one().details)["address"] == "127.0.0.7"
    assert "Secure" in entered.headers["set-cookie"]
    assert "max-age" in entered.headers["strict-transport-security"]
    token = CliRunner().invoke(main, ["--site", sample_site.root, "tokens", "create", "t"]).stdout
    proxied.headers["Authorization"] = f"Bearer {token.strip()}"
    body = {"conversation_id": "c", "user_id": "u", "message": {"text": "hola"}}
    assert proxied.post("/chat", json=body).json()["outcome"] == "greeting"
    assert "zanahoria" not in (logged := (tmp_path / "appliance.log").read_text())
    assert "POST 303" in logged


def test_nginx_lets_the_largest_scan_through():
    megabytes = re.search(r"client_max_body_size (\d+)m;", SHIPPED.read_text())[1]

    assert int(megabytes) << 20 > LARGEST_SCAN


def test_the_health_check_reaches_a_server_that_ends_tls_itself(sample_site, serve):
    certificate, key = write_certificate(sample_site.config)
    env = {
        "APPLIANCE_SERVER_TLS_CERTIFICATE": str(certificate),
        "APPLIANCE_SERVER_TLS_KEY": str(key),
    }
    env["APPLIANCE_SERVER_PORT"] = serve(sample_site, env=env).url.rpartition(":")[2]

    result = CliRunner().invoke(main, ["--site", sample_site.root, "doctor", "--live"], env=env)

    assert (result.exit_code, "can serve" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("changes", "level", "said"),
    [
        ({}, "ok", "is trusted"),
        ({"bind_password_file": "wrong"}, "failure", "refused the password"),
        ({"ca_file": "other.pem"}, "failure", "certificate"),
    ],
)
def test_doctor_tries_the_directory(site_with, changes, level, said):  # noqa: F811
    ((_, finding),) = examine(site_with(**changes), {"directory": CHECKS["directory"]})

    assert (finding.level, said in finding.text) == (level, True)


def test_doctor_finds_a_file_left_by_another_user(sample_site):
    os.chown(sample_site.data / "ledger.json", 12345, 12345)

    ((_, finding),) = examine(sample_site, {"permissions": CHECKS["permissions"]})

    assert (finding.level, "chown -R 0" in finding.text) == ("failure", True)
