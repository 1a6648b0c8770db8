"""A day on a server with no network. test_installation.py runs this under strace.

It has only the standard library. Arguments: the bundle, an empty folder, the documents, a port.
"""

import json
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

bundle, folder, documents = map(Path, sys.argv[1:4])
port = sys.argv[4]
site, program = folder / "site", folder / "opt/current/bin/appliance"


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def appliance(*arguments, root=site):
    return run(program, "--site", root, *arguments).strip()


@contextmanager
def serving(root, command):
    arguments = [program, "--site", root, command, "--port", port]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout.readline().startswith("Serving at")
            yield
        finally:
            server.terminate()
            server.communicate()


def call(path, text=None):
    connection = HTTPConnection("127.0.0.1", int(port))
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    body = text and json.dumps({"conversation_id": "c", "user_id": "u", "message": {"text": text}})
    connection.request("POST" if text else "GET", path, body, headers)
    return connection.getresponse().read().decode()


seen = {"interfaces": [name for _, name in socket.if_nameindex()]}
install = ("sh", bundle, "--prefix", folder / "opt", "--site", site)
run(*install)
seen["new_site"] = [path.name for path in site.glob("co*/*")]
shutil.copytree(documents, site, dirs_exist_ok=True)
appliance("index")
token = appliance("tokens", "create", "visit", "--role", "admin")
with serving(site, "serve"):
    questions = ("¿cuánto tarda un escalamiento?", "¿cuánto tarda la reposición de la tarjeta?")
    seen["replies"] = [json.loads(call("/chat", text)) for text in questions]
    seen["metrics"] = call("/metrics")
    call("/login"), call("/docs")
    backup = appliance("backup", folder / "backups")
seen["again"] = run(*install)
seen["doctor"] = json.loads(appliance("doctor", "--json"))

standby = folder / "standby"
run(*install[:-1], standby)
appliance("restore", backup, root=standby)
with serving(standby, "up"):
    seen["history"] = json.loads(call("/conversations/c"))
print(json.dumps(seen))
