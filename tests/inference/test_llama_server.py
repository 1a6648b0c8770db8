"""A server that misbehaves. The real one is in tests/system."""

import threading
from contextlib import closing

import pytest

from appliance.errors import UnavailableError
from appliance.inference.installed import Models
from appliance.inference.language_model import Choice
from tests.inference.loopback import serving
from tests.inference.sites import site_with


@pytest.fixture
def fails(models, tmp_path):
    def check(url, cause, seconds=60):
        with (
            closing(Models(site_with(tmp_path, models.folder, server_url=url))) as remote,
            pytest.raises(UnavailableError, match=cause),
        ):
            remote.language_model.choose("", "hola", [Choice("a", ["yes", "no"])], seconds)

    return check


@pytest.mark.parametrize(
    ("status", "cause"), [(503, "answered 503"), (200, "does not answer as llama-server")]
)
def test_a_wrong_answer_is_unavailable(fails, status, cause):
    with serving(lambda request: (status, {}, b"<html>")) as url:
        fails(url, cause)


def test_a_server_that_hangs_up_is_unavailable(fails):
    with serving(lambda request: (200, {"Content-Length": 99}, b"{")) as url:
        fails(url, "cannot be reached")


def test_a_hung_server_misses_the_deadline(fails):
    released = threading.Event()
    with serving(lambda request: released.wait(60) and (200, {}, b"")) as url:
        fails(url, "in time", seconds=0.1)
        released.set()


def test_neither_a_proxy_nor_a_redirect_takes_a_prompt_elsewhere(fails, monkeypatch):
    strayed = []
    with (
        serving(lambda request: strayed.append(request.path) or (200, {}, b"")) as elsewhere,
        serving(lambda request: (307, {"Location": elsewhere}, b"")) as url,
    ):
        monkeypatch.setenv("http_proxy", elsewhere)
        monkeypatch.setenv("no_proxy", "")
        fails(url, "answered 307")
    assert not strayed
