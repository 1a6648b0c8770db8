"""Signing in against a real OpenLDAP server on loopback."""

import socket
import subprocess
import time
from contextlib import ExitStack, closing

import pytest

from appliance.access.accounts import add_account, set_disabled
from appliance.access.credentials import NotSignedInError
from appliance.access.directory import directory_account
from appliance.access.principal import COMMAND_LINE
from appliance.access.sessions import session_holder
from appliance.access.sign_in import sign_in
from appliance.errors import UnavailableError
from appliance.records.database import Records
from appliance.settings.access import LdapSettings
from appliance.settings.site import Settings, Site
from tests.certificates import write_certificate

BASE, PASSWORD = "dc=banco,dc=test", "contraseña del directorio"
CONFIGURATION = """
include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
include /etc/ldap/schema/inetorgperson.schema
modulepath /usr/lib/ldap
moduleload back_mdb
moduleload memberof
TLSCertificateFile {folder}/server.pem
TLSCertificateKeyFile {folder}/server.key
allow bind_anon_dn
database mdb
suffix "{base}"
directory {folder}
security tls=1
overlay memberof
"""


def person(cn, logins, *groups):
    lines = [f"dn: cn={cn},{BASE}", "objectClass: inetOrgPerson", f"cn: {cn}", "sn: x"]
    lines += [f"displayName: Persona {cn}", f"userPassword: {PASSWORD}"]
    lines += [f"uid: {login}" for login in logins.split()]
    return "\n".join([*lines, *(f"memberOf: cn={group},{BASE}" for group in groups)])


PEOPLE = [
    f"dn: {BASE}\nobjectClass: dcObject\nobjectClass: organization\no: banco",
    person("servicio", "servicio"),
    person("uno", "Caja1 zeta", "cajeros"),
    person("dos", "mesa1", "Mesa", "pld"),
    person("tres", "externo", "proveedores"),
    person("cuatro", "gemelo", "cajeros"),
    person("cinco", "gemelo", "cajeros"),
]


def free_ports(count):
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in held]


@pytest.fixture(scope="module")
def slapd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slapd")
    write_certificate(folder)
    write_certificate(folder, "other")
    configuration = folder / "slapd.conf"
    configuration.write_text(CONFIGURATION.format(folder=folder, base=BASE))
    (folder / "secret").write_text(PASSWORD + "\n", encoding="utf-8")
    (folder / "wrong").write_text("otra\n")
    people = "\n\n".join(PEOPLE).encode() + b"\n"
    subprocess.run(["/usr/sbin/slapadd", "-f", configuration], input=people, check=True)
    secure, plain = free_ports(2)
    urls = {
        "ldaps": f"ldaps://127.0.0.1:{secure}",
        "starttls": f"ldap://127.0.0.1:{plain}",
        "misnamed": f"ldaps://127.0.0.2:{secure}",
    }
    command = ["/usr/sbin/slapd", "-d", "0", "-f", configuration, "-h", " ".join(urls.values())]
    with subprocess.Popen(command) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.2", secure)) == 0:
                        break
                time.sleep(0.02)
            yield folder, urls
        finally:
            server.terminate()


@pytest.fixture
def site_with(slapd):
    folder, urls = slapd

    def make(url="ldaps", **changes):
        values = {
            "url": urls.get(url, url),
            "ca_file": "server.pem",
            "bind_dn": f"cn=servicio,{BASE}",
            "bind_password_file": "secret",
            "base_dn": BASE,
            "login_attribute": "uid",
            "roles": {
                "employee": [f"cn=cajeros,{BASE}"],
                "operator": ["CN=mesa, DC=banco, DC=test"],
            },
            "groups": {"Cumplimiento": [f"cn=pld,{BASE}"]},
        }
        return Site(folder, Settings(ldap=LdapSettings(**values | changes)))

    return make


@pytest.fixture
def records(tmp_path):
    with closing(Records(tmp_path)) as opened:
        yield opened


def enter(records, site, name, password=PASSWORD):
    secret = sign_in(records, site, name, password, "127.0.0.1")
    return session_holder(records, site.settings.access, secret)


@pytest.mark.parametrize("url", ["ldaps", "starttls"])
def test_the_directorys_groups_give_roles_and_folder_groups(records, site_with, url):
    operator = enter(records, site_with(url), "MESA1")
    assert (operator.id, operator.name) == ("user:mesa1", "Persona dos")
    assert (operator.roles, operator.groups) == ({"employee", "operator"}, {"cumplimiento"})
    teller = enter(records, site_with(url), "zeta")
    assert (teller.id, teller.roles, teller.groups) == ("user:caja1", {"employee"}, set())


@pytest.mark.parametrize(
    ("name", "password"),
    [
        ("caja1", "otra"),
        ("caja1", ""),
        *((name, PASSWORD) for name in ("nadie", "externo", "gemelo")),
    ],
)
def test_a_wrong_password_no_role_or_two_entries_are_refused(records, site_with, name, password):
    with pytest.raises(NotSignedInError):
        enter(records, site_with(), name, password)


@pytest.mark.parametrize("name", ["mesa*", "mesa1)(sn=x", "mesa\\31"])
def test_a_name_is_text_in_the_filter(site_with, name):
    assert directory_account(site_with(), name, PASSWORD) is None


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"ca_file": "other.pem"}, "certificate verify failed"),
        ({"ca_file": None}, "certificate verify failed"),
        ({"url": "starttls", "ca_file": "other.pem"}, "certificate verify failed"),
        ({"url": "misnamed"}, "mismatch"),
        ({"ca_file": "absent.pem"}, "No such file"),
        ({"bind_password_file": "wrong"}, "bind_dn"),
        ({"base_dn": f"ou=nada,{BASE}"}, "base_dn"),
    ],
)
def test_an_unverified_or_misconfigured_directory_signs_nobody_in(
    records, site_with, changes, cause
):
    with pytest.raises(UnavailableError, match=cause):
        enter(records, site_with(**changes), "caja1")


def test_an_outage_locks_nobody_out_and_local_accounts_still_work(records, site_with):
    with records.writing() as db:
        add_account(db, COMMAND_LINE, "local", "una frase larga")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"ldaps://127.0.0.1:{silent.getsockname()[1]}"
        down = site_with(url, timeout_seconds=1)
        with pytest.raises(UnavailableError, match="timed out"):
            enter(records, down, "caja1")
    for _ in range(5):
        with pytest.raises(UnavailableError):
            enter(records, down, "caja1")
    assert enter(records, down, "local", "una frase larga").id == "user:local"
    assert enter(records, site_with(), "caja1").id == "user:caja1"


def test_the_directory_opens_neither_a_local_namesake_nor_a_disabled_account(records, site_with):
    enter(records, site_with(), "mesa1")
    with records.writing() as db:
        add_account(db, COMMAND_LINE, "caja1", "una frase larga", ["admin"])
        set_disabled(db, COMMAND_LINE, "mesa1", True)
    for name in ("caja1", "zeta", "mesa1"):
        with pytest.raises(NotSignedInError):
            enter(records, site_with(), name)
