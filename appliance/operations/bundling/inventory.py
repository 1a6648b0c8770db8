"""What a bundle is made of, and under which licences: its SBOM."""

import email
import json
import platform
import re
import shutil
import subprocess
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from packaging.utils import canonicalize_name

from appliance.inference.installation import Part, sha256
from appliance.provisioning.manifest import read_manifest

_LICENCE_FILE = re.compile(r"(?i)licen[cs]e|copying|notice")
_COMMON = Path("/usr/share/common-licenses")


@dataclass(frozen=True, slots=True)
class Component:
    kind: Literal["library", "machine-learning-model"]
    name: str
    version: str
    licence: str
    purl: str | None = None
    sha256: str | None = None
    notice: str | None = None
    texts: dict[str, bytes] = field(default_factory=dict)
    """Its licence files, by name."""


def of_wheel(path: Path) -> Component:
    with zipfile.ZipFile(path) as wheel:
        names = [name for name in wheel.namelist() if not name.endswith(("/", ".py"))]
        about = next(name for name in names if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
        fields = email.message_from_string(wheel.read(about).decode())
        texts = {name: wheel.read(name) for name in names if _LICENCE_FILE.search(name)}
    classes = [it for it in fields.get_all("Classifier", []) if it.startswith("License ::")]
    stated = (
        fields["License-Expression"]
        or ", ".join(it.rpartition(":: ")[2] for it in classes)
        or (fields["License"] or "").strip().partition("\n")[0]
    )
    name, version = canonicalize_name(fields["Name"]), fields["Version"]
    purl = f"pkg:pypi/{name}@{quote(version)}"
    return Component(
        "library", name, version, _named(stated, texts), purl, sha256(path), None, texts
    )


def of_model(part: Part) -> Component:
    """Its version is the checksum of the weights that it was prepared from."""
    notice = read_manifest().listing(part.source).notice
    kind: Literal["machine-learning-model"] = "machine-learning-model"
    return Component(kind, part.source, part.checksum, part.licence, notice=notice)


def of_system_files(paths: Iterable[Path]) -> list[Component]:
    """The distribution's packages that hold them. A file that is in none is listed by itself."""
    found: dict[str, Component] = {}
    for path in paths:
        package = _debian_package(path) or _rpm_package(path)
        package = package or Component(
            "library", path.name, "unknown", "unknown", None, sha256(path)
        )
        found[package.name] = package
    return [found[name] for name in sorted(found)]


def licence_files(components: Sequence[Component]) -> Iterator[tuple[str, bytes]]:
    lines = [f"{c.name} {c.version}: {c.licence}. {c.notice or ''}".strip() for c in components]
    yield "INDEX.txt", "".join(f"{line}\n" for line in lines).encode()
    for component in components:
        for name, text in component.texts.items():
            yield f"{component.name}/{name}", text
    # Debian's copyright files refer to these, and the models' licences are among them.
    for path in sorted(_COMMON.glob("*")):
        yield f"common/{path.name}", path.read_bytes()


def sbom(version: str, components: Sequence[Component]) -> bytes:
    """In CycloneDX's JSON."""
    document = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.5",
        "version": 1,
        "metadata": {
            "timestamp": datetime.now(UTC).isoformat(timespec="seconds"),
            "component": {"type": "application", "name": "appliance", "version": version},
        },
        "components": [_entry(component) for component in components],
    }
    return json.dumps(document, indent=1).encode()


def _entry(component: Component) -> dict[str, Any]:
    entry = {
        "type": component.kind,
        "name": component.name,
        "version": component.version,
        "description": component.notice,
        "purl": component.purl,
        "licenses": [{"license": {"name": component.licence}}],
        "hashes": component.sha256 and [{"alg": "SHA-256", "content": component.sha256}],
    }
    return {key: value for key, value in entry.items() if value}


def _debian_package(path: Path) -> Component | None:
    # /lib is a link to /usr/lib, and dpkg knows a file only by the one that its package used.
    real = str(path.resolve())
    if not (owner := _ask("dpkg-query", "--search", real, real.removeprefix("/usr"))):
        return None
    package = owner.partition(": ")[0]
    name, version = _ask("dpkg-query", "-W", "-f=${Package} ${Version}", package).split()
    texts = {it.name: it.read_bytes() for it in Path("/usr/share/doc", name).glob("copyright")}
    stated = re.findall(r"(?m)^License: *(\S.*)", texts.get("copyright", b"").decode("latin-1"))
    licence = _named(", ".join(dict.fromkeys(stated)), texts)
    return Component("library", name, version, licence, _purl("deb", name, version), texts=texts)


def _rpm_package(path: Path) -> Component | None:
    real = str(path.resolve())
    answer = _ask("rpm", "-qf", "--qf", "%{NAME}\t%{VERSION}-%{RELEASE}\t%{LICENSE}\n", real)
    if "\t" not in answer:
        return None
    name, version, licence = answer.splitlines()[0].split("\t")
    files = map(Path, _ask("rpm", "-qf", "--licensefiles", real).splitlines())
    texts = {file.name: file.read_bytes() for file in files if file.is_file()}
    return Component("library", name, version, licence, _purl("rpm", name, version), texts=texts)


def _purl(kind: str, name: str, version: str) -> str:
    vendor = platform.freedesktop_os_release()["ID"]
    return f"pkg:{kind}/{vendor}/{quote(name)}@{quote(version, safe=':')}"


def _named(stated: str, texts: dict[str, bytes]) -> str:
    return stated or ("see its licence files" if texts else "unknown")


def _ask(program: str, *arguments: str) -> str:
    if not shutil.which(program):
        return ""
    return subprocess.run([program, *arguments], capture_output=True, text=True).stdout
