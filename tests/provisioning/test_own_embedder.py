"""A local E5 folder with a made-up delta, installed once: a conversion takes a while."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer

from appliance.errors import ApplianceError
from appliance.inference.installed import Models
from appliance.inference.reference import PASSAGES
from appliance.provisioning import fetch, tuning
from appliance.provisioning.manifest import read_manifest
from appliance.provisioning.sources import weights_checksum
from tests.inference.sites import linked_copy, site_with

WEIGHT = "encoder.layer.11.output.dense.weight"
A, B = np.random.default_rng(0).normal(0, 0.2, (2, 2, 1536)).astype(np.float16)
B = B.T[:384]


def save_delta(path, a=A, b=B, name=WEIGHT):
    np.savez(path, **{f"{name}.a": a, f"{name}.b": b})
    return path


@pytest.fixture(scope="module")
def site(models, source, tmp_path_factory):
    root = tmp_path_factory.mktemp("site")
    (root / "e5-small-v2").symlink_to(source("intfloat/e5-small-v2"))
    save_delta(root / f"{weights_checksum(root / 'e5-small-v2')}.npz")
    folder = linked_copy(models, root / "models")
    site = site_with(root, folder, embedder="e5-small-v2", reranker="none")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tuning, "DELTAS", root)
        fetch.fetch(site, None, print)
        yield site


@pytest.fixture(scope="module")
def embedder(site):
    with closing(Models(site)) as own:
        yield own.embedder


def test_it_is_served_with_its_prefixes_and_its_delta(site, embedder):
    original = SentenceTransformer(str(site.root / "e5-small-v2"))

    def likeness(vectors, prefix):
        return (vectors * original.encode(list(PASSAGES), prompt=prefix)).sum(axis=1).mean()

    queries, passages = embedder.queries(PASSAGES), embedder.passages(PASSAGES)
    untuned = likeness(queries, "query: ")
    weight = original[0].auto_model.get_parameter(WEIGHT)
    weight.data += torch.tensor(B).float() @ torch.tensor(A).float()
    assert likeness(queries, "query: ") > 0.98 > untuned
    assert likeness(queries, "query: ") > likeness(queries, "passage: ")
    assert likeness(passages, "passage: ") > likeness(passages, "query: ")


def test_its_vocabulary_takes_special_tokens_as_text(embedder):
    words = ["bank", "[SEP]", "\N{EGYPTIAN HIEROGLYPH A002}"]
    assert list(map(embedder.knows, words)) == [True, False, False]


def test_a_delta_changes_the_checksum_and_is_applied_once(site, embedder):
    part = fetch.stage(site, None, pytest.fail).parts["embedder"]
    assert part.tuned_from == weights_checksum(site.root / "e5-small-v2") != embedder.checksum


def test_another_delta_or_none_has_the_model_prepared_again(site, tmp_path, monkeypatch):
    def convert(role, name, source, folder, delta):
        raise ApplianceError(f"converting {role} with {delta}")

    monkeypatch.setattr(fetch, "convert", convert)
    settings = site.settings.models.model_copy(update={"tuned": False})
    untuned = replace(site, settings=site.settings.model_copy(update={"models": settings}))
    with pytest.raises(ApplianceError, match=r"models\.tuned is false.*models fetch"):
        Models(untuned)
    with pytest.raises(ApplianceError, match="converting embedder with None"):
        fetch.stage(untuned, None, print)

    newer = save_delta(tmp_path / next(site.root.glob("*.npz")).name, a=2 * A)
    monkeypatch.setattr(tuning, "DELTAS", tmp_path)
    with pytest.raises(ApplianceError, match=f"converting embedder with .*{newer.name}"):
        fetch.stage(site, None, print)


@pytest.mark.parametrize("name", ["weight", "absent.weight"])
def test_a_delta_that_does_not_fit_is_refused(tmp_path, name):
    with pytest.raises(ApplianceError, match=f"does not fit {name}"):
        tuning.apply_delta(torch.nn.Linear(3, 3), save_delta(tmp_path / "d.npz", name=name))


def test_shipped_deltas_are_small_and_belong_to_pinned_weights():
    pinned = {listing.sha256 for listing in read_manifest().models.values()}
    shipped = Path(tuning.__file__).with_name("deltas").glob("*.npz")
    assert [it for it in shipped if it.stem not in pinned or it.stat().st_size > 10**7] == []
