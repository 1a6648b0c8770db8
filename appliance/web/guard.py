"""Runs before every handler: who is calling, whether they may, and how often."""

import hmac
from typing import Any

from litestar import Request
from litestar.concurrency import sync_to_thread
from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler

from appliance.access.credentials import NotSignedInError
from appliance.access.principal import Principal
from appliance.access.sessions import csrf_token, session_holder
from appliance.access.tokens import token_holder
from appliance.errors import ForbiddenError
from appliance.web.rules import Rule, rule_of
from appliance.web.services import Services, services_of

SESSION_COOKIE = "appliance_session"
_FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")


async def guard(connection: ASGIConnection[Any, Any, Any, Any], handler: BaseRouteHandler) -> None:
    rule, services = rule_of(handler), services_of(connection)
    connection.scope["user"] = None
    if rule.roles is None:
        return
    if (authorization := connection.headers.get("authorization")) is not None:
        principal = await sync_to_thread(_by_token, services, authorization)
    else:
        secret = connection.cookies.get(SESSION_COOKIE, "")
        principal = await sync_to_thread(_by_cookie, services, secret, rule)
        connection.state.csrf = csrf_token(secret)
    connection.scope["user"] = principal
    services.rates.spend(principal)
    if principal.roles.isdisjoint(rule.roles):
        roles = " or ".join(sorted(rule.roles)) or "that nobody has"
        raise ForbiddenError(f"This needs the role {roles}. Ask an administrator.")
    if not principal.is_token and connection.scope.get("method") not in ("GET", "HEAD"):
        assert isinstance(connection, Request)
        if not await proves_origin(connection, connection.state.csrf):
            raise ForbiddenError("The CSRF token is missing or stale. Reload the page.")


async def proves_origin(request: Request[Any, Any, Any], expected: str) -> bool:
    """Whether the request comes from one of this server's own pages."""
    if request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        return False
    given = request.headers.get("x-csrf-token")
    if given is None and request.content_type[0] in _FORMS:
        given = (await request.form()).get("csrf")
    return isinstance(given, str) and hmac.compare_digest(
        given.encode(errors="replace"), expected.encode()
    )


def _by_token(services: Services, authorization: str) -> Principal:
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() == "bearer":
        with services.records.reading() as db:
            if principal := token_holder(db, secret.strip()):
                return principal
    raise NotSignedInError(
        "The bearer token is unknown or revoked. Get one with `appliance tokens create NAME`."
    )


def _by_cookie(services: Services, secret: str, rule: Rule) -> Principal:
    if not secret:
        raise NotSignedInError("No credentials. Send `Authorization: Bearer TOKEN`, or sign in.")
    settings = services.site.settings.access
    if principal := session_holder(services.records, settings, secret, active=not rule.passive):
        return principal
    raise NotSignedInError("The session has ended. Sign in again.")
