import json
import shutil
from contextlib import closing

import pytest
from click.testing import CliRunner

from appliance.cli.main import main
from appliance.errors import ApplianceError
from appliance.evaluation import vetting
from appliance.evaluation.packaged_sites import PACKAGED
from appliance.inference.installation import read_installation
from appliance.inference.installed import Models
from appliance.settings.calibration import find_calibration, load_calibration
from appliance.settings.site import load_site

E5 = "intfloat/e5-small-v2"


def test_models_never_seen_are_refitted_and_activated_only_above_the_floors(
    indexed_sample, tmp_path, monkeypatch
):
    shutil.copytree(indexed_sample.models, tmp_path / "models")
    monkeypatch.setenv("APPLIANCE_MODELS_DIR", str(tmp_path / "models"))
    monkeypatch.setenv("APPLIANCE_MODELS_EMBEDDER", E5)
    site, said = load_site(tmp_path), []
    before = read_installation(site.models)

    with monkeypatch.context() as strict, pytest.raises(ApplianceError, match="not activated"):
        strict.setattr(vetting, "THINNING", 40)
        strict.setattr(vetting, "LEAST_RIGHT", 0.99)
        vetting.install_models(site, None, said.append)
    assert read_installation(site.models) == before
    assert not list(site.models.glob("calibration-*"))
    assert "false answers" in said[-1]

    monkeypatch.setattr(vetting, "THINNING", 5)
    assert vetting.install_models(site, None, said.append).parts["embedder"].source == E5
    with closing(Models(site)) as models:
        assert find_calibration(site, models.checksums).parent == site.models
    vetting.install_models(site, None, pytest.fail)


def test_a_calibration_ships_for_running_with_no_reranker(sample_site, monkeypatch):
    monkeypatch.setenv("APPLIANCE_MODELS_RERANKER", "none")
    question = "¿Durante cuántos años se conservan los expedientes de aclaración?"
    result = CliRunner().invoke(main, ["--site", str(sample_site.root), "ask", question])
    assert "siete años" in result.output


def test_a_site_is_calibrated_on_its_own_cases(make_site, models, tmp_path):
    source = PACKAGED / "normas"
    site = make_site({f"corpus/{p.name}": p.read_text() for p in (source / "corpus").iterdir()})
    shipped = load_calibration(site, models.checksums)
    lines = (source / "cases.jsonl").read_text().splitlines()[::5]
    cases = tmp_path / "cases.jsonl"
    command = ["--site", str(site.root), "calibrate", str(cases)]

    cases.write_text("\n".join(line for line in lines if json.loads(line)["kind"] == "detail"))
    refused = CliRunner().invoke(main, command)
    assert refused.exit_code == 1 and "unanswerable" in refused.output

    cases.write_text("\n".join(lines))
    assert CliRunner().invoke(main, command).exit_code == 0
    assert load_calibration(site, models.checksums).gate != shipped.gate
    assert load_calibration(site, models.checksums, own=False) == shipped
