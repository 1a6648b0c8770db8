"""Whether turns can be served."""

import asyncio

from litestar import get

from appliance.web.api.docs import problems
from appliance.web.rules import OPEN
from appliance.web.services import Call, services_of


@get("/health", opt=OPEN, summary="Whether turns can be served", responses=problems(503))
async def health(request: Call) -> dict[str, str]:
    # On the loop's own threads, which neither turns nor handlers waiting on the records can fill.
    await asyncio.to_thread(services_of(request).check_ready)
    return {"status": "ok"}
