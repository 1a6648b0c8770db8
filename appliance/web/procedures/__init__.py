"""The JSON API of scans, cases and the hand-off queue."""

from litestar.types import ControllerRouterHandler

from appliance.web.procedures import employees, operators

routes: list[ControllerRouterHandler] = [*employees.routes, *operators.routes]
