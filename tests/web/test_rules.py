"""Who may call what, and the headers that every response carries."""

import re

import pytest
from litestar import get

from appliance.errors import ApplianceError
from appliance.settings.access import ROLES
from appliance.web.app import create_app
from appliance.web.rules import OPEN, route_rules

# Opening another route to the whole network takes a change here too.
MAY_BE_OPEN = r"/(health|docs(/.*)?|login(/link)?|static(/.*)?|marca\.css|logo|favicon\.\w+)"
EXAMPLES = {"int": "1", "uuid": "0" * 32, "date": "2027-01-02"}


def call(client, method, template):
    path = re.sub(r"\{\w+:(\w+)\}", lambda match: EXAMPLES.get(match[1], "x"), template)
    return client.request(method, path)


def test_every_route_admits_its_roles_and_no_other(running):
    routes = sorted(route_rules(running.app), key=lambda route: route[1] == "/logout")
    assert len(routes) > 8
    anonymous = running.client()
    callers = [(role, running.client_as(role)) for role in ROLES]
    callers += [(role, running.token_client(role)) for role in ROLES]
    for method, path, rule in routes:
        if rule.roles is None:
            assert re.fullmatch(MAY_BE_OPEN, path)
            assert call(anonymous, method, path).status_code < 500, (method, path)
            continue
        assert call(anonymous, method, path).status_code == 401, (method, path)
        if re.match("/(consola|handoff|metrics)", path):
            assert "employee" not in rule.roles, path
        for role, client in callers:
            status = call(client, method, path).status_code
            if rule.roles & {role, "employee"}:
                assert status not in (401, 403) and status < 500, (role, method, path)
            else:
                assert status == 403, (role, method, path)


def test_a_route_with_no_rule_stops_the_start(running):
    @get("/forgotten")
    async def forgotten() -> str:
        return ""

    with pytest.raises(ApplianceError, match="GET /forgotten has no rule"):
        create_app(running.services.assistant, running.records, [forgotten])


def test_every_response_forbids_caching_and_foreign_content(running):
    client = running.token_client()
    for path in ("/health", "/nowhere", "/chat", "/conversations/none", "/login"):
        headers = client.get(path).headers
        assert headers["cache-control"] == "no-store"
        assert headers["x-content-type-options"] == "nosniff"
        assert headers["content-security-policy"].startswith("default-src 'self';")
        assert "unsafe" not in headers["content-security-policy"]


def test_an_unforeseen_fault_shows_its_text_neither_to_the_caller_nor_in_the_log(
    run_app, sample_site, caplog
):
    from appliance.web.logs import JsonLines

    @get("/fails", opt=OPEN)
    async def fails() -> str:
        raise KeyError("lo que escribió")

    caplog.handler.setFormatter(JsonLines())
    response = run_app(sample_site, routes=[fails]).client().get("/fails")
    assert response.status_code == 500
    assert '"exception": "KeyError"' in caplog.text
    assert "lo que" not in response.text + caplog.text
