"""Writes a bundle: a shell script that checks the tar archive after it, then runs its installer."""

import hashlib
import json
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path

from appliance.errors import ApplianceError
from appliance.evaluation.vetting import install_models
from appliance.inference.installation import RECORD, ROLES, Installation
from appliance.inference.installed import Models
from appliance.operations.archives import Archive, whole_or_nothing
from appliance.operations.bundling import installer, inventory
from appliance.operations.bundling.installer import MANIFEST, Manifest
from appliance.operations.bundling.needs import needs_of
from appliance.operations.bundling.ocr import ocr_files
from appliance.operations.bundling.wheels import gather_wheels
from appliance.provisioning.fetch import PART, Report
from appliance.settings.site import Site

HERE = Path(__file__).parent
HEADER_BYTES = 2048


def write_bundle(
    site: Site, destination: Path, profile: str | None, report: Report, *, with_ocr: bool = True
) -> tuple[Path, Manifest]:
    """`destination` is a file's name, or a folder: one that exists, or has no suffix."""
    if sys.platform != "linux":
        raise ApplianceError("A bundle is for the system that builds it. Build it on Linux.")
    in_folder = destination.is_dir() or not destination.suffix
    folder = destination if in_folder else destination.parent
    folder.mkdir(parents=True, exist_ok=True)
    ocr = ocr_files() if with_ocr else {}
    with closing(Models(site, install_models(site, profile, report))) as models:
        models.verify()
    installation = Installation(profile=models.profile, parts=models.parts)
    files = _model_files(site, installation) | ocr
    with tempfile.TemporaryDirectory(dir=folder, prefix=".wheels-") as scratch:
        report("Gathering the wheels ...")
        wheels = gather_wheels(Path(scratch))
        files |= {f"wheels/{wheel.name}": wheel for wheel in wheels}
        needs = needs_of(wheels, ocr.values())
        manifest = Manifest(
            version=version("appliance"),
            profile=models.profile,
            needs=needs,
            installed_bytes=_installed_bytes(files),
            settings=model_settings(site),
        )
        components = [
            *map(inventory.of_wheel, wheels),
            *map(inventory.of_model, models.parts.values()),
            *inventory.of_system_files(ocr.values()),
        ]
        system = f"py{needs['python']}-{needs['architecture']}"
        name = f"appliance-{manifest['version']}-{models.profile}-{system}.run"
        path = destination / name if in_folder else destination
        report(f"Writing {path} ...")
        with packing(path, manifest) as archive:
            for name, file in files.items():
                archive.add_file(name, file, 0o755 if name == "ocr/tesseract" else None)
            archive.add_bytes(f"models/{RECORD}", installation.model_dump_json().encode())
            archive.add_bytes("sbom.cdx.json", inventory.sbom(manifest["version"], components))
            for name, text in inventory.licence_files(components):
                archive.add_bytes(f"licences/{name}", text)
            for name in ("deploy", "docs"):
                archive.add_folder(name, HERE / name)
    return path, manifest


@contextmanager
def packing(path: Path, manifest: Manifest) -> Iterator[Archive]:
    """Surrounds what the caller adds with the installer and the checksums."""
    with whole_or_nothing(path, 0o755) as file:
        file.seek(HEADER_BYTES)
        with tarfile.open(fileobj=file, mode="w") as tar:
            archive = Archive(tar, 0o644)
            archive.add_file("installer.py", Path(installer.__file__))
            archive.add_bytes(MANIFEST, json.dumps(manifest, indent=1).encode())
            yield archive
            lines = "".join(f"{sum}  {name}\n" for name, sum in archive.checksums.items())
            archive.add_bytes("SHA256SUMS", lines.encode())
        file.seek(HEADER_BYTES)
        values = {
            "@SHA256@": hashlib.file_digest(file, "sha256").hexdigest(),
            "@START@": str(HEADER_BYTES + 1),
            "@PYTHON@": manifest["needs"]["python"],
        }
        header = (HERE / "header.sh").read_text()
        for mark, value in values.items():
            header = header.replace(mark, value)
        assert len(header) <= HEADER_BYTES
        file.seek(0)
        file.write(header.ljust(HEADER_BYTES, "\n").encode("ascii"))


def model_settings(site: Site) -> str:
    """Without them, the server would look for the profile's models and not for these."""
    names = {*ROLES, "tuned", "server_url"}
    chosen = site.settings.models.model_dump(mode="json", include=names, exclude_defaults=True)
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in chosen.items()]
    return "".join(["[models]\n", *lines]) if lines else ""


def _model_files(site: Site, installation: Installation) -> dict[str, Path]:
    paths = list(site.models.glob("calibration-*.json"))
    for part in installation.parts.values():
        paths += [site.models / part.folder / name for name in (*part.files, PART)]
    return {f"models/{path.relative_to(site.models).as_posix()}": path for path in paths}


def _installed_bytes(files: dict[str, Path]) -> int:
    total = sum(path.stat().st_size for path in files.values())
    for path in (path for path in files.values() if path.suffix == ".whl"):
        with zipfile.ZipFile(path) as wheel:
            # Twice, to allow for bytecode and for partly filled blocks.
            total += 2 * sum(member.file_size for member in wheel.infolist())
    return total
