from pathlib import Path

import pytest
from huggingface_hub import try_to_load_from_cache

from appliance.provisioning.download import download
from appliance.provisioning.manifest import read_manifest


@pytest.fixture(scope="session")
def source():
    """The folder of a model as it was published. It is downloaded only if it is not cached."""

    def folder(name):
        listing = read_manifest().listing(name)
        cached = try_to_load_from_cache(name, "model.safetensors", revision=listing.revision)
        return Path(cached).parent if isinstance(cached, str) else download(name, listing, print)

    return folder
