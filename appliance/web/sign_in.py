"""Signing in and out in a browser."""

import logging
import re
from typing import Any

from litestar import Response, Router, get, post
from litestar.concurrency import sync_to_thread
from litestar.datastructures import Cookie
from litestar.response import Redirect, Template

from appliance.access.credentials import NotSignedInError, ThrottledError, new_secret
from appliance.access.sessions import close_session, csrf_token, use_link
from appliance.access.sign_in import sign_in
from appliance.errors import UnavailableError
from appliance.web.guard import SESSION_COOKIE, proves_origin
from appliance.web.rules import OPEN, allow
from appliance.web.services import Call, services_of

# Ties the form to the browser that was shown it, so that no other site can sign someone in.
_FORM_COOKIE = "appliance_form"
log = logging.getLogger(__name__)


@get("/login", opt=OPEN)
async def show_form(request: Call) -> Response[Any]:
    wanted = request.query_params.get("next")
    expired = wanted is not None and SESSION_COOKIE in request.cookies
    return _form(request, 200, "expired" if expired else None, wanted or "/")


@post("/login", opt=OPEN)
async def submit_form(request: Call) -> Response[Any]:
    form, services = await request.form(), services_of(request)
    name, password, wanted = (str(form.get(key, "")) for key in ("username", "password", "next"))
    shown = request.cookies.get(_FORM_COOKIE)
    if not shown or not await proves_origin(request, csrf_token(shown)):
        return _form(request, 403, "expired", wanted, name)
    try:
        secret = await sync_to_thread(
            sign_in, services.records, services.site, name, password, _address(request)
        )
    except NotSignedInError:
        return _form(request, 401, "credentials", wanted, name)
    except ThrottledError as error:
        response = _form(request, 429, "throttled", wanted, name)
        response.set_header("Retry-After", str(error.seconds))
        return response
    except UnavailableError as error:
        log.warning("%s", error)
        return _form(request, 503, "directory", wanted, name)
    return await sync_to_thread(_enter, request, secret, wanted)


@get("/login/link", opt=OPEN, sync_to_thread=True)
def follow_link(request: Call) -> Response[Any]:
    services, code = services_of(request), request.query_params.get("code", "")
    try:
        secret = use_link(services.records, services.site.settings.access, code, _address(request))
    except NotSignedInError:
        return _form(request, 401, "link", "/")
    return _enter(request, secret, "/")


@post("/logout", opt=allow("employee"), sync_to_thread=True)
def sign_out(request: Call) -> Response[Any]:
    _end_session(request)
    response = Redirect("/login", status_code=303, headers={"Clear-Site-Data": '"storage"'})
    response.delete_cookie(SESSION_COOKIE)
    return response


def _form(
    request: Call, status: int, problem: str | None, wanted: str, name: str = ""
) -> Response[Any]:
    shown = request.cookies.get(_FORM_COOKIE, "")
    secret = shown if re.fullmatch(r"[A-Za-z0-9_-]{43}", shown) else new_secret()
    context = {"csrf": csrf_token(secret), "next": _local(wanted), "username": name[:64]}
    return Template(
        "login.html",
        context={**context, "problem": problem},
        status_code=status,
        cookies=[_cookie(request, _FORM_COOKIE, secret)],
    )


def _enter(request: Call, secret: str, wanted: str) -> Response[Any]:
    _end_session(request)
    cookie = _cookie(request, SESSION_COOKIE, secret)
    return Redirect(_local(wanted), status_code=303, cookies=[cookie])


def _end_session(request: Call) -> None:
    if secret := request.cookies.get(SESSION_COOKIE):
        with services_of(request).records.writing() as db:
            close_session(db, secret)


def _cookie(request: Call, name: str, value: str) -> Cookie:
    """With no lifetime, so that closing the browser ends it."""
    proxied = bool(services_of(request).site.settings.server.proxies)
    secure = proxied or request.scope["scheme"] == "https"
    return Cookie(key=name, value=value, httponly=True, secure=secure, samesite="lax")


def _local(wanted: str) -> str:
    """Only a path on this server. Browsers read a backslash as a slash."""
    return wanted if re.fullmatch(r"/(?!/)[!-\[\]-~]{0,2000}", wanted) else "/"


def _address(request: Call) -> str:
    return request.client.host if request.client else ""


routes = [
    Router(
        "/",
        route_handlers=[show_form, submit_form, follow_link, sign_out],
        include_in_schema=False,
    )
]
