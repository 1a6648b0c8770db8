import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest

from appliance.errors import UnavailableError
from appliance.inference.installed import Models
from appliance.inference.language_model import Choice, LanguageModel
from appliance.inference.supervisor import Supervisor
from appliance.settings.models import ModelsSettings
from tests.inference.jobs import cached_tokens
from tests.inference.sites import site_with

CHOICES = [Choice("a", ["yes", "no"])]


def eventually(check):
    give_up = time.monotonic() + 60
    while time.monotonic() < give_up:
        with suppress(UnavailableError):
            if check():
                return True
        time.sleep(0.05)
    return False


def answers(language_model):
    return eventually(lambda: language_model.choose("", "hola", CHOICES, seconds=60))


def status(pid):
    """The fields of /proc/PID/stat from the state on. A process that has gone counts as dead."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return ["Z"]


@pytest.fixture
def starting(models, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))  # For the worker to see jobs.
    with closing(Models(site_with(tmp_path, models.folder, choose_seconds=0.2))) as own:
        yield own.language_model


@pytest.fixture
def running(starting):
    assert answers(starting)
    return starting


def test_a_call_does_not_wait_past_its_deadline_for_the_start(starting):
    with pytest.raises(UnavailableError, match="in time"):
        starting.choose("", "hola", CHOICES, seconds=0.001)
    assert answers(starting)


def test_a_worker_killed_while_idle_comes_back_unasked(running):
    first = running.runner.process
    first.kill()
    assert eventually(lambda: running.runner.process is not first)
    assert answers(running)


def test_a_primed_prompt_is_cached_again_after_a_restart(running):
    def primed():
        return running.runner.run(cached_tokens, time.monotonic() + 60) > 40

    running.prime("word " * 40)
    assert primed()
    first = running.runner.process
    first.kill()
    assert eventually(lambda: running.runner.process is not first and primed())


def test_a_crash_fails_the_call_in_hand_and_the_worker_returns(running):
    worker = running.runner.process
    with ThreadPoolExecutor(1) as caller:
        call = caller.submit(running.write, "", "hola", "root ::= [0-9]{900}", 900)
        assert eventually(lambda: status(worker.pid)[0] == "R")
        worker.kill()
        with pytest.raises(UnavailableError, match="being restarted"):
            call.result()
    assert answers(running)


@pytest.mark.parametrize("repeats", [1, 1_000_000], ids=["short", "fills the pipe"])
def test_a_hung_worker_is_replaced(running, repeats):
    hung = running.runner.process
    hung.send_signal(signal.SIGSTOP)
    for _ in range(2):  # The second call finds the worker busy.
        with pytest.raises(UnavailableError):
            running.choose("", "hola " * repeats, CHOICES)
    assert answers(running)
    assert hung.returncode == -signal.SIGKILL


def test_an_idle_worker_uses_no_cpu_and_closing_ends_it(running):
    worker = running.runner.process
    assert eventually(lambda: status(worker.pid)[0] == "S")
    ticks = status(worker.pid)[11:13]
    time.sleep(0.5)
    assert status(worker.pid)[11:13] == ticks
    running.close()
    assert worker.returncode is not None
    with pytest.raises(UnavailableError, match="shut down"):
        running.choose("", "hola", CHOICES)


def test_a_file_that_is_no_model_says_so(tmp_path):
    (tmp_path / "model.gguf").write_bytes(b"not a model")
    settings = ModelsSettings(choose_seconds=60)
    with (
        closing(LanguageModel(Supervisor(tmp_path / "model.gguf", settings), settings)) as broken,
        pytest.raises(UnavailableError, match="valid GGUF"),
    ):
        broken.choose("", "hola", CHOICES)


def test_even_a_hung_worker_dies_with_its_parent(models, tmp_path):
    script = """
import pathlib, signal
from appliance.inference.installed import Models
from appliance.settings.site import load_site
model = Models(load_site(pathlib.Path())).language_model
model.write("", "", 'root ::= "a"', 1)
model.runner.process.send_signal(signal.SIGSTOP)
print(model.runner.process.pid, flush=True)
signal.pause()
"""
    environment = os.environ | {"APPLIANCE_MODELS_DIR": str(models.folder)}
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, stdout=subprocess.PIPE
    ) as parent:
        worker = int(parent.stdout.readline())
        parent.kill()
    assert eventually(lambda: status(worker)[0] == "Z")
