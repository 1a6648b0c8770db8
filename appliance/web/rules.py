"""Who may call a route. Each declares it with `opt=OPEN` or `opt=allow(...)`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from litestar import Litestar
from litestar.handlers import BaseRouteHandler
from litestar.routes import HTTPRoute

from appliance.errors import ApplianceError
from appliance.settings.access import Role


@dataclass(frozen=True, slots=True)
class Rule:
    roles: frozenset[Role] | None
    """Any one of them will do. None: no sign-in is needed."""
    passive: bool = False


OPEN: dict[str, Any] = {"rule": Rule(None)}


def allow(role: Role, *others: Role, passive: bool = False) -> dict[str, Any]:
    """A `passive` route, such as one that a page polls, does not keep a session alive."""
    return {"rule": Rule(frozenset({role, *others}), passive)}


EMPLOYEE = allow("employee")


def rule_of(handler: BaseRouteHandler) -> Rule:
    """Without one, nobody may call it."""
    rule: Rule = handler.opt.get("rule", Rule(frozenset()))
    return rule


def route_rules(app: Litestar) -> Iterator[tuple[str, str, Rule]]:
    """Method, path and rule. OPTIONS is left out: the framework adds it to every path."""
    for route in app.routes:
        if isinstance(route, HTTPRoute):
            for handler in route.route_handlers:
                for method in sorted(handler.http_methods - {"OPTIONS"}):
                    yield method, route.path, rule_of(handler)
        else:
            yield route.scope_type, route.path, rule_of(route.route_handler)


def require_rules(app: Litestar) -> None:
    for method, path, rule in route_rules(app):
        if rule.roles == frozenset():
            raise ApplianceError(f"{method} {path} has no rule. Give it opt=allow(...) or OPEN.")
