import hashlib
import os
import subprocess
import sys
from contextlib import closing

import pytest

from appliance.errors import ApplianceError
from appliance.inference.installation import GGUF, ROLES, read_installation
from appliance.inference.installed import Models
from appliance.provisioning.fetch import activate, fetch, stage
from appliance.provisioning.manifest import read_manifest
from appliance.settings.calibration import PACKAGED, file_name
from tests.inference.loopback import serving
from tests.inference.sites import linked_copy, site_with

HUB_GGUF = "bank/tiny/model.gguf"


@pytest.fixture
def folder(models, tmp_path):
    return linked_copy(models, tmp_path / "models")


@pytest.fixture
def weights(models):
    return models.folder / models.parts["language_model"].folder / GGUF


@pytest.fixture
def run(tmp_path, folder):
    """`appliance models fetch` with an empty cache, against a hub on loopback."""

    def command(hub, *arguments, **settings):
        with serving(hub) as url:
            environment = {
                "HF_ENDPOINT": url,
                "HF_HOME": str(tmp_path / "hub"),
                "HF_HUB_CACHE": str(tmp_path / "hub"),
                "HF_HUB_OFFLINE": "0",
                "no_proxy": "127.0.0.1",
                "APPLIANCE_MODELS_DIR": str(folder),
                **{f"APPLIANCE_MODELS_{key.upper()}": value for key, value in settings.items()},
            }
            return subprocess.run(
                [sys.executable, "-m", "appliance", "models", "fetch", *arguments],
                cwd=tmp_path,
                env=os.environ | environment,
                capture_output=True,
                text=True,
            )

    return command


class Hub:
    """Refuses everything, unless it is given one file to serve."""

    def __init__(self, content=None, checksum="0" * 64, fail_at=None):
        self.content, self.checksum, self.fail_at = content, checksum, fail_at
        self.paths, self.offsets = [], []

    def __call__(self, request):
        self.paths.append(request.path)
        if self.content is None:
            return 403, {}, b""
        headers = {"ETag": f'"{self.checksum}"', "X-Repo-Commit": "a" * 40}
        if request.command == "HEAD":
            return 200, headers, self.content
        start = int(request.headers.get("Range", "bytes=0-")[6:-1])
        self.offsets.append(start)
        if self.fail_at and start:
            return 500, {}, b""
        headers["Content-Length"] = len(self.content) - start
        return 206 if start else 200, headers, self.content[start : self.fail_at]


def test_every_profile_names_three_models_with_their_licences():
    manifest = read_manifest()
    assert set(manifest.profiles) == {"standard", "large", "compact"}
    for profile in manifest.profiles.values():
        assert set(profile) == set(ROLES)
        assert all(manifest.listing(name).licence != "unknown" for name in profile.values())
        assert "non-commercial" in manifest.listing(profile["reranker"]).notice


def test_an_installed_profile_needs_no_network_and_no_writing(run, folder):
    before, hub = sorted(folder.rglob("*")), Hub()
    finished = run(hub)
    assert (finished.returncode, finished.stderr, hub.paths) == (0, "", [])
    assert sorted(folder.rglob("*")) == before


def test_a_refused_default_becomes_compact_in_one_line(run, folder):
    (folder / "installed.json").unlink()
    [line] = run(Hub()).stderr.splitlines()
    assert "refused Qwen/" in line and "'compact'" in line
    assert read_installation(folder).profile == "compact"


@pytest.mark.parametrize(
    ("arguments", "settings"), [(["--profile", "standard"], {}), ([], {"profile": "standard"})]
)
def test_a_named_profile_is_never_swapped(run, folder, arguments, settings):
    (folder / "installed.json").unlink()
    finished = run(Hub(), *arguments, **settings)
    [line] = finished.stderr.splitlines()
    assert finished.returncode == 1 and "refused Qwen/" in line
    assert read_installation(folder) is None


def already_calibrated(folder, models, **checksums):
    """These tests are about downloading, so they spare the minutes of a refit."""
    shipped = PACKAGED / file_name(models.checksums)
    (folder / file_name(models.checksums | checksums)).write_bytes(shipped.read_bytes())


def test_what_is_not_used_is_not_downloaded(run, folder, models):
    (folder / "installed.json").unlink()
    for role in ("reranker", "language_model"):
        (folder / models.parts[role].folder / "part.json").unlink()
    hub, url = Hub(), "http://127.0.0.1/"
    address = hashlib.sha256(url.encode()).hexdigest()
    already_calibrated(folder, models, reranker="none", language_model=address)
    run(hub, "--profile", "compact", reranker="none", server_url=url)
    assert (hub.paths, list(read_installation(folder).parts)) == ([], ["embedder"])


def test_a_broken_download_changes_nothing_and_is_resumed(run, folder, models, weights):
    checksum = models.parts["language_model"].files[GGUF].sha256
    before, hub = read_installation(folder), Hub(weights.read_bytes(), checksum, 80_000_000)
    finished = run(hub, language_model=HUB_GGUF)
    assert finished.returncode == 1 and "Traceback" not in finished.stderr
    assert read_installation(folder) == before

    hub.fail_at, hub.offsets = None, []
    already_calibrated(folder, models, language_model=checksum)
    finished = run(hub, language_model=HUB_GGUF)
    assert "bank/tiny: 100% of 145 MB" in finished.stderr
    assert len(hub.offsets) == 1 and hub.offsets[0] > 60_000_000
    assert read_installation(folder).parts["language_model"].checksum == checksum


def test_a_download_with_the_wrong_checksum_is_deleted(run, tmp_path):
    finished = run(Hub(b"other weights"), language_model=HUB_GGUF)
    assert finished.returncode == 1 and "does not match its checksum" in finished.stderr
    assert not list(tmp_path.glob("hub/*/blobs/*"))


def test_staging_leaves_the_active_models_until_activation(models, folder, weights, tmp_path):
    (tmp_path / "own.gguf").symlink_to(weights)
    site = site_with(tmp_path, folder, language_model="own.gguf")
    before = read_installation(folder)
    staged = stage(site, None, print)
    assert read_installation(folder) == before
    with closing(Models(site, staged)) as trial:
        assert trial.language_model.write("", "hola", 'root ::= "sí"', 5) == "sí"

    activate(site, staged)
    assert read_installation(folder).parts["language_model"].source == "own.gguf"
    assert (folder / models.parts["language_model"].folder).exists()

    (tmp_path / "own.gguf").rename(tmp_path / "next.gguf")
    assert fetch(site, None, pytest.fail) == staged  # As on a server, which has no source file.
    fetch(site_with(tmp_path, folder, language_model="next.gguf"), None, print)
    assert not (folder / models.parts["language_model"].folder).exists()


@pytest.mark.parametrize(
    ("profile", "settings", "message"),
    [
        ("huge", {}, "no profile 'huge'. Choose one of: standard, large, compact"),
        ("compact", {"profile": "large"}, "models.profile names 'large'"),
        (None, {"language_model": "models/absent.gguf"}, "no model at .*absent.gguf"),
        (None, {"embedder": "./absent/folder"}, "no model at .*absent"),
        (None, {"embedder": "empty"}, "holds no weights"),
        (None, {"language_model": "text.gguf"}, "valid GGUF"),
    ],
)
def test_a_bad_choice_is_explained_and_changes_nothing(
    folder, tmp_path, profile, settings, message
):
    (tmp_path / "empty").mkdir()
    (tmp_path / "text.gguf").write_text("no model")
    before = read_installation(folder)
    with pytest.raises(ApplianceError, match=message):
        fetch(site_with(tmp_path, folder, **settings), profile, print)
    assert read_installation(folder) == before
    assert len([path for path in folder.iterdir() if path.is_dir()]) == 3
