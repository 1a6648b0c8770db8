"""What is refused before anything changes. tests/system installs a whole bundle."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from appliance.operations.bundling import wheels
from appliance.operations.bundling.bundle import model_settings, packing
from appliance.operations.bundling.installer import newest_symbol
from appliance.operations.bundling.needs import needs_of
from appliance.settings.site import load_site

ROOT = Path(__file__).parents[2]


@pytest.fixture
def make(tmp_path):
    def bundle(installed_bytes=1, **needs):
        needs = needs_of([], []) | {"glibc": [2, 17], "libstdcxx": [3, 4, 19]} | needs
        manifest = {"version": "1.0", "profile": "compact", "settings": "", "needs": needs}
        manifest["installed_bytes"] = installed_bytes
        with packing(tmp_path / "b.run", manifest) as archive:
            archive.add_bytes("wheels/pip-1-py3-none-any.whl", b"not a wheel" * 10_000)
        return tmp_path / "b.run"

    return bundle


def install(bundle, *options):
    places = ("--prefix", bundle.parent / "opt", "--site", bundle.parent / "site")
    return subprocess.run(
        ["sh", bundle, *places, *options],
        env=os.environ | {"PYTHON": sys.executable},
        capture_output=True,
        text=True,
    )


def refusal(bundle, *options):
    done = install(bundle, *options)
    assert (done.returncode, list(bundle.parent.iterdir())) == (1, [bundle])
    (line,) = done.stderr.splitlines()
    return line


def test_a_check_changes_nothing(make):
    done = install(bundle := make(), "--check")

    assert (done.returncode, list(bundle.parent.iterdir())) == (0, [bundle])


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: whole[:-1],
        lambda whole: whole[:3000],
        lambda whole: whole.replace(b"not a wheel", b"not a wheeL", 1),
        lambda whole: whole.replace(b"def main", b"def nain"),
    ],
)
def test_a_damaged_bundle_is_refused(make, damage):
    bundle = make()
    bundle.write_bytes(damage(bundle.read_bytes()))

    assert "damaged or incomplete" in refusal(bundle)


@pytest.mark.parametrize(
    ("needs", "said"),
    [
        ({"python": "3.99"}, r"needs Python 3\.99, and found 3\.1"),
        ({"architecture": "s390x"}, "is for Linux s390x"),
        ({"glibc": [2, 100]}, r"needs glibc 2\.100, and found 2\.\d\d\."),
        ({"libstdcxx": [3, 4, 100]}, r"GLIBCXX 3\.4\.100, and found 3\.4\."),
        ({"cpu_flags": ["avx9"]}, "lacks avx9"),
        ({"installed_bytes": 1 << 60}, "Free some space"),
    ],
)
def test_a_server_that_differs_is_told_so(make, needs, said):
    assert re.search(said, refusal(make(**needs)))


def test_an_unknown_owner_is_refused(make):
    assert "useradd" in refusal(make(), "--user", "no-such-account")


def test_a_release_that_does_not_work_is_removed_and_the_old_one_stays(make, tmp_path):
    (tmp_path / "opt" / "releases" / "old").mkdir(parents=True)
    (tmp_path / "opt" / "current").symlink_to("releases/old")

    assert "was removed" in install(make()).stderr

    assert [*(tmp_path / "opt" / "releases").iterdir()] == [(tmp_path / "opt/current").resolve()]
    assert not (tmp_path / "site").exists()


def test_symbol_versions_compare_as_numbers():
    binary = b"\0GLIBC_2.9\0GLIBC_2.34\0GLIBCXX_3.4.30\0GLIBC_PRIVATE\0GLIBC_2.2.5\0"

    assert newest_symbol("GLIBC", binary) == [2, 34]


def test_the_serving_install_is_locked_and_leaves_out_what_only_prepares_models():
    serving, _, rest = (ROOT / "pyproject.toml").read_text().partition("# These only download")
    declared = r'(?m)^    "([\w-]+)=='
    versions = wheels.serving_versions()

    assert set(re.findall(declared, rest.partition("\n]")[0])) == wheels.PREPARING
    assert set(re.findall(declared, serving)) <= set(versions)
    assert not set(versions) & {*wheels.PREPARING, "sympy", "pytest"}
    locked = (ROOT / "requirements.lock").read_text().split()
    assert {f"{name}=={number}" for name, number in versions.items()} <= set(locked)


def test_a_checkouts_own_documents_and_secrets_stay_out(tmp_path):
    for name in ("package/code.py", "config/sample.toml"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch()
    (tmp_path / "package" / "sample").symlink_to("../config")
    for command in (["init"], ["add", "."]):
        subprocess.run(["git", *command], cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "config" / "server.key").touch()

    assert [p.name for p in wheels.product_files(tmp_path / "package")] == [
        "code.py",
        "sample.toml",
    ]


def test_the_builders_choice_of_models_goes_to_the_server(tmp_path, monkeypatch):
    assert model_settings(load_site(tmp_path)) == ""
    for key, value in (
        ("RERANKER", "none"),
        ("EMBEDDER", 'mío "1"'),
        ("TUNED", "false"),
        ("THREADS", "1"),
    ):
        monkeypatch.setenv(f"APPLIANCE_MODELS_{key}", value)

    carried = tomllib.loads(model_settings(load_site(tmp_path)))

    assert carried == {"models": {"reranker": "none", "embedder": 'mío "1"', "tuned": False}}


def test_the_container_build_is_given_all_that_the_package_links_to():
    links = (path for path in (ROOT / "appliance").rglob("*") if path.is_symlink())
    targets = {path.resolve().relative_to(ROOT.resolve()).as_posix() for path in links}

    assert "corpus" in targets
    assert targets <= set(re.findall(r"(?m)^COPY (\S+)", (ROOT / "Containerfile").read_text()))
    assert targets <= set(re.findall(r"(?m)^!(.+)", (ROOT / ".dockerignore").read_text()))
