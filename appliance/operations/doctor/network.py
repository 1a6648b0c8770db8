"""Checks of the certificate, and of the servers that the settings name. No other is called."""

import secrets
import ssl
from contextlib import closing
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection, HTTPException, HTTPSConnection

from cryptography import x509

from appliance.access.directory import directory_account
from appliance.operations.doctor.findings import Finding, failure, ok, warning
from appliance.settings.site import Site

_RENEWAL = timedelta(days=30)
_HEALTH_SECONDS = 5


def certificate(site: Site) -> Finding:
    name = site.settings.server.tls_certificate
    if name is None:
        return ok("None is set: the server is behind a proxy, or on loopback.")
    try:
        own = x509.load_pem_x509_certificates((site.root / name).read_bytes())[0]
    except ValueError:
        return failure(f"{name} is not a certificate. Give one in PEM form.")
    now, first, last = datetime.now(UTC), own.not_valid_before_utc, own.not_valid_after_utc
    if now < first:
        return failure(f"{name} is not valid until {first:%Y-%m-%d}. Check this server's clock.")
    if now > last:
        return failure(f"{name} expired on {last:%Y-%m-%d}. Renew it, and restart the server.")
    if last - now < _RENEWAL:
        return warning(f"{name} expires on {last:%Y-%m-%d}. Renew it, and restart the server.")
    return ok(f"Valid until {last:%Y-%m-%d}.")


def directory(site: Site) -> Finding:
    if not site.settings.ldap.url:
        return ok("None is set: only local accounts sign in.")
    # A name that nobody has, so that no password is tried and no account is locked.
    directory_account(site, f"doctor-{secrets.token_hex(6)}", "unused")
    return ok(f"{site.settings.ldap.url} is trusted, and lets bind_dn search.")


def server(site: Site) -> Finding:
    settings = site.settings.server
    host = settings.own_host
    connection = HTTPConnection(host, settings.port, _HEALTH_SECONDS)
    if settings.tls_certificate:
        # Nothing secret is sent, and the certificate is for the public name, not this address.
        anyone = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        anyone.check_hostname, anyone.verify_mode = False, ssl.CERT_NONE
        connection = HTTPSConnection(host, settings.port, timeout=_HEALTH_SECONDS, context=anyone)
    place = f"{host}:{settings.port}"
    try:
        with closing(connection):
            connection.request("GET", "/health")
            status = connection.getresponse().status
    except (OSError, HTTPException) as error:
        return failure(f"{place} does not answer ({error}). Start the server, or read its log.")
    if status != 200:
        return failure(f"{place} answers {status}. Read its log, and run `appliance doctor`.")
    return ok(f"{place} can serve turns.")
