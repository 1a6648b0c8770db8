"""The few threads that run turns, and the short queue in front of them."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar
from weakref import WeakValueDictionary

from appliance.errors import UnavailableError
from appliance.settings.server import ServerSettings

T = TypeVar("T")


class TurnPool:
    """Use it from the event loop only."""

    def __init__(self, settings: ServerSettings) -> None:
        self.capacity = settings.turn_workers + settings.waiting_turns
        self.busy = 0
        self._threads = ThreadPoolExecutor(settings.turn_workers, thread_name_prefix="turn")
        self._conversations = WeakValueDictionary[str, asyncio.Lock]()

    async def run(self, work: Callable[[], T], conversation: str | None = None) -> T:
        """Work on one conversation runs in order of arrival, and waits without a thread."""
        if self.busy >= self.capacity:
            raise UnavailableError("The server is at capacity. Try again in a moment.")
        order = asyncio.Lock()
        if conversation is not None:
            order = self._conversations.setdefault(conversation, order)
        self.busy += 1
        try:
            async with order:
                return await asyncio.wrap_future(self._threads.submit(work))
        finally:
            self.busy -= 1

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
