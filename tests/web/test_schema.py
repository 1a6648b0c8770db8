"""Requests generated from the OpenAPI description."""

from itertools import product

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from appliance.settings.access import ROLES


def test_no_request_gets_a_500_or_a_body_that_the_docs_do_not_describe(running):
    client = running.token_client(*ROLES)
    schema = schemathesis.openapi.from_dict(client.get("/docs/openapi.json").json())
    operations = [result.ok() for result in schema.get_all_operations()]
    statuses = set()
    for operation, mode in product(operations, schemathesis.GenerationMode):
        if mode.is_negative and not (operation.body or operation.query):
            continue  # It takes nothing that could be wrong.

        @settings(
            max_examples=40 if operation.path == "/chat" else 5,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(generation_mode=mode))
        def call(case):
            if case.operation.path == "/chat" and not case.meta.generation.mode.is_negative:
                case.body["user_id"] = "u"  # The schema cannot say that a token requires one.
            response = case.call_and_validate(
                base_url=running.url,
                headers={"Authorization": client.headers["authorization"]},
                checks=[not_a_server_error, response_schema_conformance],
                allow_redirects=False,
            )
            statuses.add((case.operation.path, response.status_code))

        call()
    assert {("/chat", 200), ("/chat", 400)} <= statuses
