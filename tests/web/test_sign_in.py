"""Signing in with a browser."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from litestar import get, post
from lxml import html

from appliance.access.accounts import add_account, sessions, set_disabled, set_grants, set_password
from appliance.access.principal import COMMAND_LINE
from appliance.access.sessions import create_link, links
from appliance.access.sign_in import attempts
from appliance.records.audit import entries
from appliance.records.database import ago
from appliance.settings.site import load_site
from appliance.web import sign_in
from appliance.web.guard import SESSION_COOKIE
from appliance.web.rules import allow
from appliance.web.services import Call
from tests.web.fixtures import PASSWORD


@get("/who", opt=allow("employee"))
async def who(request: Call) -> dict[str, object]:
    return {"id": request.user.id, "roles": sorted(request.user.roles), "csrf": request.state.csrf}


@get("/poll", opt=allow("employee", passive=True))
async def poll() -> None: ...


@post("/act", opt=allow("employee"), status_code=200)
async def act(request: Call) -> str:
    return str((await request.form()).get("note"))


@pytest.fixture
def running(run_app, tmp_path):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/appliance.toml").write_text(
        "[access]\nfailures_per_address = 12\nrequests_per_minute = 25"
    )
    started = run_app(load_site(tmp_path), routes=[*sign_in.routes, who, poll, act])
    with started.records.writing() as db:
        add_account(db, COMMAND_LINE, "ana", PASSWORD)
    return started


def submit(client, name="ana", password=PASSWORD, **fields):
    form = dict(html.fromstring(client.get("/login").text).forms[0].fields)
    return client.post("/login", data=form | {"username": name, "password": password} | fields)


def change(running, statement):
    with running.records.writing() as db:
        db.execute(statement)


def audited(running):
    with running.records.reading() as db:
        return db.execute(entries.select()).all()


def test_signing_in_gives_a_fresh_private_cookie_and_ends_the_old_session(running):
    client = running.client()
    first = submit(client, " Ana ")
    old = client.cookies[SESSION_COOKIE]
    assert (first.status_code, first.headers["location"]) == (303, "/")
    attributes = first.headers["set-cookie"].lower()
    assert "httponly" in attributes and "samesite=lax" in attributes
    assert "max-age" not in attributes
    submit(client)
    assert client.get("/who").json()["id"] == "user:ana"
    assert running.client(cookies={SESSION_COOKIE: old}).get("/who").status_code == 401
    stored = running.records.path.read_bytes()
    assert client.cookies[SESSION_COOKIE].encode() not in stored
    assert PASSWORD.encode() not in stored


def test_a_signed_out_page_leads_to_the_form_and_back_but_never_elsewhere(running):
    client = running.client()
    page = client.get("/who?a=1", headers={"Accept": "text/html"}, follow_redirects=True)
    assert html.fromstring(page.text).forms[0].fields["next"] == "/who?a=1"
    assert submit(client, next="/who?a=1").headers["location"] == "/who?a=1"
    for wanted in (
        "//localhost",
        "/\\localhost",
        "http://localhost",
        "/\t/localhost",
        "/a\r\nX: 1",
    ):
        assert submit(client, next=wanted).headers["location"] == "/"


def test_refusals_are_alike_audited_and_keep_no_typed_text(running):
    client = running.client()
    for name, password in (("ana", "otra"), ("ana", ""), ("secreto99", "x"), ('"><b>', "x")):
        response = submit(client, name, password)
        assert response.status_code == 401
        assert '"><b>' not in response.text
    assert SESSION_COOKIE not in client.cookies
    refused = [entry.subject for entry in audited(running) if entry.action == "sign_in.refused"]
    assert refused == ["user:ana", "user:ana", "", ""]
    assert b"secreto99" not in running.records.path.read_bytes()


def test_guesses_at_once_lock_the_account_for_a_while(running):
    clients = [running.client() for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        statuses = sorted(pool.map(lambda c: submit(c, "ANA", "otra").status_code, clients))
    assert statuses == [401] * 5 + [429] * 3
    locked = submit(clients[0])
    assert (locked.status_code, locked.headers["retry-after"]) == (429, "900")
    change(running, attempts.update().values(at=ago(minutes=16)))
    assert submit(clients[0]).status_code == 303


def test_an_address_that_tries_many_names_is_stopped_whatever_it_claims_to_be(running):
    client = running.client()
    statuses = []
    for number in range(13):
        client.headers["X-Forwarded-For"] = f"127.0.1.{number}"
        statuses.append(submit(client, f"nadie{number}", "x").status_code)
    assert statuses == [401] * 12 + [429]


def test_a_session_ends_when_idle_or_old_and_polling_does_not_keep_it(running):
    client = running.client_as()
    for path, renews in (("/poll", False), ("/who", True)):
        change(running, sessions.update().values(seen_at=ago(minutes=14)))
        assert client.get(path).status_code == 200
        with running.records.reading() as db:
            assert (db.execute(sessions.select()).one().seen_at > ago(minutes=5)) == renews
    change(running, sessions.update().values(seen_at=ago(minutes=16)))
    assert client.get("/who").status_code == 401
    change(running, sessions.update().values(seen_at=ago(), created_at=ago(hours=13)))
    assert client.get("/who").status_code == 401


def test_changes_to_an_account_reach_its_open_session(running):
    client = running.client()
    submit(client)
    with running.records.writing() as db:
        set_grants(db, COMMAND_LINE, "ana", ["owner"], None)
    assert client.get("/who").json()["roles"] == ["employee", "owner"]
    with running.records.writing() as db:
        set_password(db, COMMAND_LINE, "ana", PASSWORD + "!")
    assert client.get("/who").status_code == 401
    assert submit(client, password=PASSWORD + "!").status_code == 303
    with running.records.writing() as db:
        set_disabled(db, COMMAND_LINE, "ana", True)
    assert client.get("/who").status_code == 401
    assert submit(client, password=PASSWORD + "!").status_code == 401


def test_a_change_needs_the_sessions_own_csrf_token(running):
    client, other = running.client(), running.client_as()
    submit(client)
    own, foreign = (c.get("/who").json()["csrf"] for c in (client, other))
    for options in (
        {},
        {"data": {"csrf": foreign}},
        {"data": {"csrf": "ñ"}},
        {"headers": {"X-CSRF-Token": ""}},
        {"headers": {"X-CSRF-Token": own, "Sec-Fetch-Site": "cross-site"}},
    ):
        assert client.post("/act", **options).status_code == 403
    assert client.post("/act", headers={"X-CSRF-Token": own}).status_code == 200
    fields = {"csrf": own, "note": "hola"}
    assert client.post("/act", data=fields).text == "hola"
    assert client.post("/act", data=fields, files={"scan": b"x"}).text == "hola"
    bare = running.client().post("/login", data={"username": "ana", "password": PASSWORD})
    assert bare.status_code == 403


@pytest.mark.parametrize("kind", ["application/x-www-form-urlencoded", "multipart/form-data"])
def test_a_malformed_form_is_refused(running, kind):
    client = running.client()
    client.get("/login")
    for content in (b"\xff=\xfe&&=", b"--x\r\nbroken"):
        for header in (kind, f"{kind}; boundary=x"):
            response = client.post("/login", content=content, headers={"Content-Type": header})
            assert response.status_code in (400, 403)


def test_signing_out_ends_the_session_on_the_server(running):
    client = running.client_as()
    copy = running.client(cookies=dict(client.cookies))
    assert client.post("/logout").headers["location"] == "/login"
    assert copy.get("/who").status_code == 401
    assert [entry.action for entry in audited(running)][-2:] == ["sign_in", "sign_out"]


def test_the_link_works_once_and_not_late(running):
    def new_link():
        with running.records.writing() as db:
            return f"/login/link?code={create_link(db, COMMAND_LINE, running.site.settings.access)}"

    client, replaced, link = running.client(), new_link(), new_link()
    assert client.get(replaced).status_code == client.get("/login/link").status_code == 401
    assert client.get(link).status_code == 303
    assert "admin" in client.get("/who").json()["roles"]
    assert json.loads(audited(running)[-1].details)["source"] == "link"
    assert running.client().get(link).status_code == 401
    late = new_link()
    change(running, links.update().values(created_at=ago(minutes=31)))
    assert running.client().get(late).status_code == 401


def test_one_persons_flood_is_refused_and_others_go_on(running):
    client = running.client_as()
    refused = next(r for r in (client.get("/who") for _ in range(200)) if r.status_code != 200)
    assert refused.status_code == 429
    assert int(refused.headers["retry-after"]) >= 1
    assert running.client_as().get("/who").status_code == 200
