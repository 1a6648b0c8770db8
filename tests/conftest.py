"""Real parts that the tests share: the installed models, and the sample site indexed once."""

import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from appliance.access.principal import COMMAND_LINE
from appliance.indexing.run import index
from appliance.inference.installed import Models
from appliance.settings.site import load_site
from appliance.turn.assistant import Assistant
from appliance.turn.pipeline import State, decide

pytest_plugins = ["tests.web.fixtures"]

ROOT = Path(__file__).parent.parent
os.environ.setdefault("APPLIANCE_MODELS_DIR", str(ROOT / "models"))


@pytest.fixture(scope="session")
def models():
    with closing(Models(load_site(ROOT))) as installed:
        installed.warm_up()
        yield installed


@pytest.fixture(scope="session")
def indexed_sample(tmp_path_factory, models):
    """Shared, so never written to. Use `sample_site` for a copy of your own."""
    root = tmp_path_factory.mktemp("sample")
    for folder in ("corpus", "config"):
        shutil.copytree(ROOT / folder, root / folder)
    site = load_site(root)
    index(site, models)
    return site


@pytest.fixture
def sample_site(indexed_sample, tmp_path):
    shutil.copytree(indexed_sample.root, tmp_path / "site")
    return load_site(tmp_path / "site")


@pytest.fixture(scope="session")
def assistant(indexed_sample, models):
    return Assistant(indexed_sample, models)


@pytest.fixture
def make_site(tmp_path, models):
    """An indexed site from texts by path, such as `corpus/a.md`."""

    def make(files):
        root = tmp_path / "made"
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text, encoding="utf-8")
        site = load_site(root)
        index(site, models)
        return site

    return make


@pytest.fixture(scope="session")
def talk():
    """The last turn of a conversation that is not stored."""

    def last_turn(assistant, *messages):
        state = State()
        for message in messages:
            turn = decide(assistant, COMMAND_LINE, message, state, assistant.site.today())
            state = turn.state
        return turn

    return last_turn
