"""Trains a delta for one of the `compact` encoders: `python -m training embedder|reranker`."""

import argparse
from contextlib import closing
from pathlib import Path

from appliance.inference.installed import Models
from appliance.provisioning.download import download
from appliance.provisioning.manifest import read_manifest
from appliance.provisioning.sources import weights_checksum
from appliance.provisioning.tuning import DELTAS
from appliance.settings.site import load_site
from training import embedder, reranker
from training.examples import SITES, examples_of
from training.lora import seed

RECIPES = {"embedder": embedder.tune, "reranker": reranker.tune}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("role", choices=RECIPES)
role = parser.parse_args().role
manifest = read_manifest()
name = manifest.profiles["compact"][role]
base = download(name, manifest.listing(name), print)
with closing(Models(load_site(Path()))) as models:
    examples = [each for folder in sorted(SITES.iterdir()) for each in examples_of(folder, models)]
seed()
RECIPES[role](examples, base, DELTAS / f"{weights_checksum(base)}.npz")
