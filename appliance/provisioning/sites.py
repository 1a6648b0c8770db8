"""Creating a site."""

import shutil
from pathlib import Path

from appliance.errors import ApplianceError

SAMPLE = Path(__file__).with_name("sample")
_FOLDERS = ("config", "corpus")


def has_content(root: Path) -> bool:
    """Whether the folder holds any document or configuration, in its place or not."""
    made_here = ("data", "models")
    tops = [p for p in root.glob("[!.]*") if p.name not in made_here]
    return any(top.is_file() or any(p.is_file() for p in top.rglob("[!.]*")) for top in tops)


def create_site(root: Path, *, empty: bool = False) -> None:
    if any(path.is_file() for name in _FOLDERS for path in (root / name).rglob("[!.]*")):
        raise ApplianceError(
            f"{root} already holds documents or configuration. Choose a new or empty folder."
        )
    for name in _FOLDERS:
        (root / name).mkdir(parents=True, exist_ok=True)
        if not empty:
            _copy((SAMPLE / name).resolve(), root / name)
    # It also marks an empty site as someone's own, so that `up` adds no samples to it.
    if not (settings := root / "config" / "appliance.toml").exists():
        settings.write_text("# Every setting is optional.\n", encoding="utf-8")


def _copy(source: Path, target: Path) -> None:
    """Contents only, so that the copies are writable though the installed package is not."""
    for file in filter(Path.is_file, source.rglob("*")):
        copy = target / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
