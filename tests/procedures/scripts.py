"""An employee at `/chat`, and a bank system that misbehaves on request."""

import json
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from appliance.settings.site import load_site

CARD = "4111 1111 1111 1111"
REQUEST = f"quiero levantar una aclaración por un cargo duplicado de $1,500 de ayer, tarjeta {CARD}"
QUESTION = "¿Cuál es el área responsable de las aclaraciones?"
PERSON = "quiero hablar con una persona"


class Employee:
    def __init__(self, client, user_id="caja1", conversation=None):
        self.client, self.user_id = client, user_id
        self.conversation = conversation or uuid.uuid4().hex

    def send(self, text, message_id=None):
        body = {"conversation_id": self.conversation, "user_id": self.user_id}
        return self.client.post("/chat", json=body | {"message": {"text": text, "id": message_id}})

    def say(self, *texts):
        return [self.send(text).raise_for_status().json() for text in texts][-1]

    def get(self, path, **params):
        return self.client.get(path, params={"user_id": self.user_id, **params})

    def updates(self, after=0):
        return self.get(f"/conversations/{self.conversation}/updates", after=after).json()

    def scan(self, image):
        path = f"/conversations/{self.conversation}/scan"
        return self.client.post(path, params={"user_id": self.user_id}, content=image)


def configured(site, settings):
    (site.config / "appliance.toml").write_text(settings, encoding="utf-8")
    return load_site(site.root)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class BankSystem(ThreadingHTTPServer):
    """Follows `script`, a behaviour for each request, and then keeps to its last one."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}/in"
        self.script = [(200, {"reference": "R-77"})]
        self.requests = []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02]).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        behaviour = server.script.pop(0) if len(server.script) > 1 else server.script[0]
        server.requests.append((self.path, self.headers, body))
        if behaviour == "stall":
            server.closing.wait()
        elif behaviour == "trickle":
            self._trickle()
        elif behaviour != "hang up":
            status, answer = behaviour
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    def _trickle(self):
        self.send_response(200)
        self.end_headers()
        try:
            while not self.server.closing.wait(0.05):
                self.wfile.write(b" ")
        except OSError:
            pass

    def log_message(self, *_):
        pass
