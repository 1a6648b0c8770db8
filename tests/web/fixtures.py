"""The application on a copy of the sample site, clients for it, and real servers on loopback."""

import itertools
import os
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

from appliance.access.accounts import add_account, find_account
from appliance.access.principal import COMMAND_LINE
from appliance.access.sessions import csrf_token, open_session
from appliance.access.tokens import create_token
from appliance.records.database import Records
from appliance.turn.assistant import Assistant
from appliance.web.app import create_app
from appliance.web.guard import SESSION_COOKIE
from appliance.web.server import http_server

PASSWORD = "caballo correcto 42"
ROOT = Path(__file__).parents[2]


@contextmanager
def on_loopback(app):
    """The URL of the app, served by a thread."""
    server = http_server(app, app.state.services.site)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


class Running:
    """An application on loopback, and ways to call it."""

    def __init__(self, site, models, stack, **options):
        self.site = site
        self.records = stack.enter_context(closing(Records(site.data)))
        self.app = create_app(Assistant(site, models), self.records, **options)
        self.services = self.app.state.services
        self.url = stack.enter_context(on_loopback(self.app))
        self._stack = stack
        self._numbers = itertools.count(1)

    def client(self, **options):
        """With no credentials."""
        # Plain HTTP: loading the system's certificates for every client would be wasted time.
        client = httpx.Client(
            base_url=self.url, timeout=60, verify=False, trust_env=False, **options
        )
        return self._stack.enter_context(closing(client))

    def token_client(self, *roles, groups=()):
        with self.records.writing() as db:
            token = create_token(db, COMMAND_LINE, "tests", roles, groups)
        return self.client(headers={"Authorization": f"Bearer {token}"})

    def client_as(self, *roles, groups=(), name=None):
        """Signed in to a new account, and sending its CSRF token."""
        name = name or f"persona{next(self._numbers)}"
        with self.records.writing() as db:
            add_account(db, COMMAND_LINE, name, PASSWORD, roles, groups)
            secret = open_session(db, self.site.settings.access, find_account(db, name), "tests")
        return self.client(
            cookies={SESSION_COOKIE: secret}, headers={"X-CSRF-Token": csrf_token(secret)}
        )


@pytest.fixture
def run_app(models):
    """Starts the application on any site."""
    with ExitStack() as stack:
        yield lambda site, **options: Running(site, models, stack, **options)


@pytest.fixture
def running(run_app, sample_site):
    return run_app(sample_site)


@pytest.fixture
def app(running):
    return running.app


@pytest.fixture
def live_app(running):
    return running.url


@pytest.fixture
def client_as(running):
    return running.client_as


@pytest.fixture
def token_client(running):
    return running.token_client


@dataclass
class Served:
    process: subprocess.Popen
    url: str
    log: Path


@pytest.fixture
def serve(tmp_path):
    """Starts `appliance serve`, or `up`, as a process of its own."""
    processes = []

    def start(site, command="serve", env=None, launcher=("-m", "appliance")):
        log = tmp_path / f"server-{len(processes)}.log"
        root = site if isinstance(site, Path) else site.root
        with log.open("w") as errors:
            process = subprocess.Popen(
                [sys.executable, *launcher, "--site", root, command, "--port", "0"],
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                env={**os.environ, "PYTHONPATH": str(ROOT), **(env or {})},
            )
        processes.append(process)
        line = process.stdout.readline()
        assert line.startswith("Serving at "), log.read_text()
        return Served(process, line.split()[-1], log)

    yield start
    for process in processes:
        process.terminate()
        process.communicate(timeout=60)
