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
            # File by file, so that the copies are writable though the installed package is not.
            for source in filter(Path.is_file, (SAMPLE / name).resolve().rglob("*")):
                target = root / name / source.relative_to((SAMPLE / name).resolve())
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, target)
