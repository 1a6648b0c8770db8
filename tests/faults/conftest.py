"""A real server process on a copy of the sample site, and an employee who talks to it."""

import uuid
from contextlib import ExitStack, closing

import httpx
import pytest

from appliance.access.principal import COMMAND_LINE
from appliance.access.tokens import create_token
from appliance.records.conversations import turns_of
from appliance.records.database import Records


class Teller:
    def __init__(self, served, client, records):
        self.served, self.client, self._records = served, client, records

    def send(self, text):
        body = {"conversation_id": uuid.uuid4().hex, "user_id": "u1", "message": {"text": text}}
        return self.client.post("/chat", json=body)

    def ask(self, text):
        return self.send(text).raise_for_status().json()

    def stored_trace(self, reply):
        with self._records.reading() as db:
            return turns_of(db, reply["conversation_id"])[-1].trace


@pytest.fixture
def teller_at(serve):
    with ExitStack() as stack:

        def start(site, **env):
            records = stack.enter_context(closing(Records(site.data)))
            with records.writing() as db:
                token = create_token(db, COMMAND_LINE, "tests", ("employee", "admin"))
            served = serve(site, env=env)
            headers = {"Authorization": f"Bearer {token}"}
            client = httpx.Client(base_url=served.url, headers=headers, timeout=60, trust_env=False)
            return Teller(served, stack.enter_context(closing(client)), records)

        yield start
