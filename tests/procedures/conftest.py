import threading

import pytest

from tests.procedures.scripts import BankSystem, Employee


@pytest.fixture
def employee(token_client):
    return Employee(token_client())


@pytest.fixture
def bank():
    with BankSystem() as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.closing.set()
        server.shutdown()
