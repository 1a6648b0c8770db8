"""Limits how fast each person or token may ask."""

import math
import time
from collections.abc import Callable

from appliance.access.credentials import ThrottledError
from appliance.access.principal import Principal
from appliance.settings.access import AccessSettings


class Rates:
    """A bucket of one minute's requests for each caller. Use it from one thread."""

    def __init__(
        self, settings: AccessSettings, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._buckets: dict[str, tuple[float, float]] = {}

    def spend(self, principal: Principal) -> None:
        settings, now = self._settings, self._clock()
        limit = (
            settings.token_requests_per_minute
            if principal.is_token
            else settings.requests_per_minute
        )
        left, then = self._buckets.get(principal.id, (limit, now))
        left = min(limit, left + (now - then) * limit / 60)
        if left < 1:
            raise ThrottledError(
                f"Over the limit of {limit:,} requests a minute. Slow down.",
                math.ceil((1 - left) * 60 / limit),
            )
        self._buckets[principal.id] = (left - 1, now)
