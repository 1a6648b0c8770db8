import pytest

from tests.procedures.scripts import BankSystem, Employee


@pytest.fixture
def employee(token_client):
    return Employee(token_client())


@pytest.fixture
def bank():
    with BankSystem() as server:
        yield server
