"""Forks a server for each line of input: fifty real starts would take minutes.

The models are closed before the first fork, so it serves greetings and procedures only.
"""

import os
import socket
import sys
from contextlib import closing
from pathlib import Path

import uvicorn

from appliance.access.principal import COMMAND_LINE
from appliance.inference.installed import Models
from appliance.records.database import Records
from appliance.settings.site import load_site
from appliance.turn.assistant import Assistant
from appliance.turn.commit import converse
from appliance.web.api.chat import chat
from appliance.web.app import create_app

site = load_site(Path(sys.argv[1]))
with closing(Models(site)) as models, closing(Records(site.data)) as records:
    assistant = Assistant(site, models)
    converse(assistant, records, COMMAND_LINE, "warm-up", "hola")
config = uvicorn.Config(
    create_app(assistant, records, [chat]), log_config=None, ws="none", loop="asyncio"
)
config.load()
listener = socket.create_server(("127.0.0.1", 0))
print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
for _ in sys.stdin:
    if not (child := os.fork()):
        uvicorn.Server(config).run([listener])
        os._exit(0)
    print(child, flush=True)
    os.waitpid(child, 0)
