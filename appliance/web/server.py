"""Runs the application on a socket."""

import ipaddress
import signal
import socket
import ssl
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import TYPE_CHECKING

import uvicorn

from appliance.access.folders import check_limits
from appliance.access.principal import COMMAND_LINE
from appliance.errors import ApplianceError
from appliance.inference.installed import Models
from appliance.settings.server import ServerSettings
from appliance.settings.site import Site

if TYPE_CHECKING:
    from litestar import Litestar

    from appliance.records.database import Records

_SHUTDOWN_SECONDS = 20


def check_exposure(settings: ServerSettings) -> None:
    if not (_is_loopback(settings.host) or settings.tls_certificate or settings.proxies):
        raise ApplianceError(
            f"Listening on {settings.host} would send passwords and customers' data in the clear. "
            "Set server.tls_certificate and server.tls_key, or name your TLS proxy in "
            "server.proxies."
        )


def listen(site: Site) -> socket.socket:
    """Comes first, so that a wrong setting is reported before any slow work."""
    settings = site.settings.server
    check_exposure(settings)
    check_certificate(site)
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise ApplianceError(
            f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}. "
            "Choose another --host or --port."
        ) from None
    # Connections inherit it. Without it a response's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(
    site: Site, models: Models, listener: socket.socket, announce: Callable[[str, "Records"], None]
) -> None:
    """Until it is told to stop. `announce` gets the address once turns can be served."""
    with ThreadPoolExecutor(1) as background:
        warm = background.submit(models.warm_up)
        # These take a second to import, and the models load meanwhile.
        from appliance.records.database import Records
        from appliance.turn.assistant import Assistant
        from appliance.web.app import create_app
        from appliance.web.logs import log_as_json

        assistant = Assistant(site, models)
        desk, view = assistant.open_desk(COMMAND_LINE, site.today())
        check_limits(site.settings.access, (s.path for s in view.snapshot.sources.values()))
        records = Records(site.data)
        app = create_app(assistant, records)
        warm.result()
    log_as_json()
    desk.prime()
    server = http_server(app, site)
    # uvicorn raises the signal again once it has finished; as an interrupt it lets the rest close.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with closing(records), suppress(KeyboardInterrupt):
        announce(_address(site.settings.server, listener), records)
        server.run([listener])


def http_server(app: "Litestar", site: Site) -> uvicorn.Server:
    settings = site.settings.server
    config = uvicorn.Config(
        app,
        loop="asyncio",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=bool(settings.proxies),
        forwarded_allow_ips=[str(network) for network in settings.proxies],
        ssl_certfile=settings.tls_certificate and site.root / settings.tls_certificate,
        ssl_keyfile=settings.tls_key and site.root / settings.tls_key,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def check_certificate(site: Site) -> None:
    certificate, key = site.settings.server.tls_certificate, site.settings.server.tls_key
    if certificate and key:
        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(site.root / certificate, site.root / key, password="")
        except OSError as error:
            raise ApplianceError(
                f"Cannot load {certificate} with {key}: {error.strerror}. "
                "Give a PEM certificate and its own key, with no passphrase."
            ) from None


def _address(settings: ServerSettings, listener: socket.socket) -> str:
    if settings.public_url:
        return settings.public_url.rstrip("/")
    host = settings.own_host
    host = f"[{host}]" if ":" in host else host
    return f"{'https' if settings.tls_certificate else 'http'}://{host}:{listener.getsockname()[1]}"
