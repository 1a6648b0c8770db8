import os
import subprocess
import sys
from contextlib import closing

import pytest

from appliance.errors import ApplianceError
from appliance.inference.installation import read_installation
from appliance.inference.installed import Models
from appliance.provisioning.manifest import read_manifest
from tests.inference.sites import linked_copy, site_with


def corrupt(models, tmp_path, *, keep_time):
    folder = linked_copy(models, tmp_path / "models")
    path = folder / models.parts["embedder"].folder / "token_scales.npy"
    status, content = path.stat(), path.read_bytes()
    path.unlink()
    path.write_bytes(content[:-4] + b"\0\0\0\0")
    os.utime(path, ns=(0, status.st_mtime_ns if keep_time else 0))
    return Models(site_with(tmp_path, folder))


def test_an_empty_folder_says_how_to_fill_it(tmp_path):
    with pytest.raises(ApplianceError, match=r"No models are installed.*models fetch"):
        Models(site_with(tmp_path, "models"))


def test_a_damaged_record_is_named(tmp_path):
    (tmp_path / "installed.json").write_text("{")
    with pytest.raises(ApplianceError, match=r"installed\.json is damaged"):
        Models(site_with(tmp_path, tmp_path))


def test_checksums_are_those_of_the_published_weights(models):
    manifest = read_manifest()
    names = manifest.profiles["compact"]
    for role, part in models.parts.items():
        assert (part.tuned_from or models.checksums[role]) == manifest.listing(names[role]).sha256
    assert models.embedder.checksum == models.checksums["embedder"]


def test_a_changed_file_is_refused_at_load(models, tmp_path):
    with pytest.raises(ApplianceError, match=r"token_scales\.npy .* checksum"):
        _ = corrupt(models, tmp_path, keep_time=False).embedder


def test_the_full_check_finds_damage_that_left_size_and_time_alone(models, tmp_path):
    models.verify()
    with pytest.raises(ApplianceError, match=r"token_scales\.npy .* checksum"):
        corrupt(models, tmp_path, keep_time=True).verify()


@pytest.mark.parametrize("named", [{"embedder": "other/model"}, {"profile": "large"}])
def test_a_named_model_is_never_swapped_for_the_installed_one(models, tmp_path, named):
    with pytest.raises(ApplianceError, match=f"{next(iter(named.values()))}.*models fetch"):
        Models(site_with(tmp_path, models.folder, **named))


def test_the_reranker_can_be_turned_off(models, tmp_path):
    without = Models(site_with(tmp_path, models.folder, reranker="none"))
    assert (without.reranker, without.checksums["reranker"]) == (None, "none")


def test_reference_outputs_that_differ_are_reported(models, tmp_path):
    models.check_reference_outputs()
    installed = read_installation(models.folder)
    part = installed.parts["language_model"]
    shifted = [value + 0.3 for value in part.reference]
    installed.parts["language_model"] = part.model_copy(update={"reference": shifted})
    with (
        closing(Models(site_with(tmp_path, models.folder), installed)) as elsewhere,
        pytest.raises(ApplianceError, match=r"SmolLM2.* other results on this CPU"),
    ):
        elsewhere.check_reference_outputs()


def test_serving_imports_nothing_that_prepares_models(models, tmp_path):
    script = """
import pathlib, sys
from appliance.inference.installed import Models
from appliance.provisioning.fetch import fetch
from appliance.settings.site import load_site
site = load_site(pathlib.Path())
fetch(site, None, print)
Models(site).warm_up()
print(*sys.modules)
"""
    environment = os.environ | {"APPLIANCE_MODELS_DIR": str(models.folder)}
    command = [sys.executable, "-c", script]
    loaded = set(subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split())
    assert "onnxruntime" in loaded
    assert not loaded & {"torch", "transformers", "huggingface_hub", "tokenizers", "llama_cpp"}
