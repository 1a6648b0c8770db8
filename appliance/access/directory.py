"""Checks a password with LDAP or Active Directory, over verified TLS."""

import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import ldap3
from ldap3.core.exceptions import LDAPException
from ldap3.utils.conv import escape_filter_chars

from appliance.access.accounts import Account
from appliance.access.credentials import checked_groups, checked_roles
from appliance.errors import UnavailableError
from appliance.settings.access import canonical
from appliance.settings.site import Site


class _VerifiedTls(ldap3.Tls):
    """ldap3 checks no certificate by default, and then matches host names by its own rules."""

    def __init__(self, context: ssl.SSLContext) -> None:
        super().__init__()
        self._context = context

    def wrap_socket(self, connection: Any, do_handshake: bool = False) -> None:
        host = connection.server.host
        connection.socket = self._context.wrap_socket(connection.socket, server_hostname=host)


def directory_account(site: Site, name: str, password: str) -> Account | None:
    """None for a wrong name or password, and for someone whose groups give no role."""
    settings = site.settings.ldap
    try:
        with _connection(site) as connection:
            entry = _find(connection, site, name)
            if entry is None or not _binds(connection, entry["dn"], password):
                return None
    except (LDAPException, OSError) as error:
        raise UnavailableError(
            f"The directory cannot be used: {error}. Check [ldap] and the directory's certificate."
        ) from error

    def values(attribute: str) -> list[str]:
        return [raw.decode(errors="replace") for raw in entry["raw_attributes"].get(attribute, ())]

    member_of = {_comparable(group) for group in values(settings.groups_attribute)}
    if not (roles := _held(settings.roles, member_of)):
        return None
    # One person has one account, whichever of their login names they typed.
    login = min(map(canonical, values(settings.login_attribute)), default=name)
    display_name = next(iter(values(settings.name_attribute)), login)
    groups = checked_groups(_held(settings.groups, member_of))
    return Account(login, display_name, "directory", checked_roles(roles), groups)


@contextmanager
def _connection(site: Site) -> Iterator[ldap3.Connection]:
    settings = site.settings.ldap
    assert settings.url
    trusted = ssl.create_default_context(cafile=settings.ca_file and site.root / settings.ca_file)
    server = ldap3.Server(
        settings.url.rstrip("/"),
        tls=_VerifiedTls(trusted),
        get_info=ldap3.NONE,
        connect_timeout=settings.timeout_seconds,
    )
    # Following a referral would send the credentials to whichever server it names.
    connection = ldap3.Connection(
        server, auto_referrals=False, read_only=True, receive_timeout=settings.timeout_seconds
    )
    try:
        connection.open()
        if not server.ssl and not connection.start_tls():
            raise LDAPException("it refused StartTLS")
        yield connection
    finally:
        with suppress(LDAPException, OSError):
            connection.unbind()


def _find(connection: ldap3.Connection, site: Site, name: str) -> Mapping[str, Any] | None:
    settings = site.settings.ldap
    assert settings.bind_password_file
    secret = (site.root / settings.bind_password_file).read_text(encoding="utf-8").rstrip("\r\n")
    if not _binds(connection, settings.bind_dn, secret):
        raise LDAPException("it refused the password of bind_dn")
    connection.search(
        settings.base_dn,
        f"({settings.login_attribute}={escape_filter_chars(name)})",
        attributes=[settings.login_attribute, settings.name_attribute, settings.groups_attribute],
    )
    if connection.result["result"]:
        raise LDAPException(f"the search under base_dn gave {connection.result['description']}")
    found = [entry for entry in connection.response or () if entry["type"] == "searchResEntry"]
    return found[0] if len(found) == 1 else None


def _binds(connection: ldap3.Connection, dn: str, password: str) -> bool:
    # As bytes, which ldap3 sends as they are; it would rewrite or reject some text.
    return bool(connection.rebind(dn, password.encode(), ldap3.SIMPLE, read_server_info=False))


def _held(granted: Mapping[Any, tuple[str, ...]], member_of: set[str]) -> list[str]:
    return [key for key, groups in granted.items() if member_of & set(map(_comparable, groups))]


def _comparable(dn: str) -> str:
    return ",".join(part.strip() for part in dn.lower().split(","))
