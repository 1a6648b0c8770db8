"""The one place where a fault becomes an HTTP response."""

import logging
import re
from typing import Any
from urllib.parse import urlencode

from litestar import Request, Response
from litestar.exceptions import HTTPException, SerializationException, ValidationException
from litestar.response import Redirect, Template

from appliance.access.credentials import NotSignedInError, ThrottledError
from appliance.errors import (
    ApplianceError,
    ConflictError,
    ForbiddenError,
    NotFoundError,
    UnavailableError,
)
from appliance.turn.pipeline import LONGEST_MESSAGE

log = logging.getLogger(__name__)
_STATUSES: dict[type, int] = {
    NotSignedInError: 401,
    ForbiddenError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    ThrottledError: 429,
    UnavailableError: 503,
    ApplianceError: 400,
}
_DETAILS = {
    404: "There is nothing at this path. See /docs.",
    405: "This path does not take that method. See /docs.",
    413: f"The request is too large. A message may have {LONGEST_MESSAGE:,} characters.",
}
_RETRY_SECONDS = 2


def respond(request: Request[Any, Any, Any], error: Exception) -> Response[Any]:
    status, detail = _explain(error)
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    elif isinstance(error, ThrottledError):
        headers["Retry-After"] = str(error.seconds)
    elif status == 503:
        headers["Retry-After"] = str(_RETRY_SECONDS)
        log.warning("%s", detail)
    elif status == 500:
        log.error("A request failed.", exc_info=error)
    if "text/html" not in request.headers.get("accept", "") or "authorization" in request.headers:
        body = {"status_code": status, "detail": detail}
        return Response(body, status_code=status, headers=headers, media_type="application/json")
    if status == 401:
        return Redirect(f"/login?{urlencode({'next': _wanted(request)})}", status_code=303)
    return Template("error.html", context={"status": status}, status_code=status, headers=headers)


def _wanted(request: Request[Any, Any, Any]) -> str:
    if request.method != "GET":
        return "/"
    query = request.scope["query_string"].decode("latin-1")
    return request.scope["raw_path"].decode("latin-1").partition("?")[0] + (query and f"?{query}")


def _explain(error: Exception) -> tuple[int, str]:
    if isinstance(error, ApplianceError):
        return next(_STATUSES[k] for k in type(error).__mro__ if k in _STATUSES), str(error)
    if isinstance(error, ValidationException) and isinstance(error.extra, list):
        return 400, f"{'; '.join(map(_problem, error.extra[:5]))}. Correct the request: see /docs."
    if isinstance(error, HTTPException) and error.detail == "client disconnected prematurely":
        return 400, "The request ended before its body did. Send it again."
    if isinstance(error, HTTPException) and error.status_code < 500:
        if isinstance(error.__cause__, SerializationException):
            return 400, f"The body is not valid JSON ({error.detail}). Send JSON in UTF-8."
        return error.status_code, _DETAILS.get(error.status_code, error.detail)
    return 500, "The server failed. Its log has the cause."


def _problem(item: dict[str, str]) -> str:
    if item.get("key") == "data":  # The framework's name for a body that is not there.
        return "body: a JSON object is required"
    message = re.sub("a valid dictionary.*", "a JSON object", item["message"])
    return f"{item.get('key', 'body')}: {message}"
