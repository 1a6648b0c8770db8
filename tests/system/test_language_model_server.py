"""The language model's contract, on the real `llama-server` from PATH."""

import socket
import subprocess
import time
from contextlib import closing, suppress

import httpx
import pytest

from appliance.errors import UnavailableError
from appliance.inference.installation import GGUF
from appliance.inference.installed import Models
from appliance.inference.language_model import Choice
from tests.inference.sites import site_with
from tests.inference.test_language_model import AWKWARD, CAPITALS, NOISE, SYSTEM, TestContract

__all__ = ["TestContract"]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "key").write_text("the-key\n")
    return folder


@pytest.fixture(scope="module")
def url(models, root):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    weights = models.folder / models.parts["language_model"].folder / GGUF
    command = ["llama-server", "--model", weights, "--host", "127.0.0.1", "--port", str(port)]
    command += ["--api-key-file", root / "key", "--offline", "--threads", "1"]
    command += ["--ctx-size", "512", "--parallel", "2"]
    # Defaults that would distort every probability, if a request left them in force.
    command += ["--temp", "0.1", "--min-p", "0.5", "--repeat-penalty", "2"]
    address = f"http://127.0.0.1:{port}"
    with (root / "log").open("wb") as log, subprocess.Popen(command, stderr=log) as server:
        try:
            for _ in range(600):
                assert server.poll() is None, (root / "log").read_text()
                with suppress(httpx.TransportError):
                    if httpx.get(f"{address}/health", trust_env=False).is_success:
                        break
                time.sleep(0.1)
            yield address
        finally:
            server.kill()


@pytest.fixture(scope="module")
def language_model(models, root, url):
    site = site_with(root, models.folder, server_url=url, server_key_file="key", choose_seconds=120)
    with closing(Models(site)) as remote:
        yield remote.language_model


@pytest.mark.parametrize(
    "choice",
    [CAPITALS, Choice("x", AWKWARD), Choice("tema", ["aclaración", "actualización", "queja"])],
)
def test_both_back_ends_give_the_same_grammar_and_probabilities(models, language_model, choice):
    here, there = (
        model.choose(SYSTEM, "¿Cuánto tarda el trámite?", [choice], seconds=120)
        for model in (models.language_model, language_model)
    )
    assert there.grammar == here.grammar
    expected = here.probabilities[choice.name]
    assert there.probabilities[choice.name] == pytest.approx(expected, abs=NOISE)


def test_a_missing_key_names_the_setting(models, root, url):
    with (
        closing(Models(site_with(root, models.folder, server_url=url))) as remote,
        pytest.raises(UnavailableError, match=r"answered 401.*server_key_file"),
    ):
        remote.language_model.choose(SYSTEM, "hola", [CAPITALS], seconds=120)
