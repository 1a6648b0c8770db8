"""The wheels of a serving install, at the versions that are installed here."""

import base64
import hashlib
import platform
import re
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import distribution, version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import appliance
from appliance.errors import ApplianceError
from appliance.operations.archives import files_under

PACKAGE = Path(appliance.__file__).parent
NATIVE = ("llama-cpp-python", "hnswlib")
# tokenizers asks for huggingface-hub too, but imports it only to download.
PREPARING = frozenset(
    {"gguf", "httpx2", "huggingface-hub", "onnx", "safetensors"}
    | {"sentence-transformers", "torch", "transformers"}
)


def baseline_flags() -> list[str]:
    """The instruction sets that the native wheels use, as /proc/cpuinfo names them."""
    if platform.machine() != "x86_64":
        return []
    flags = (PACKAGE / "provisioning" / "native-build.env").read_text()
    return [name.lower() for name in re.findall(r"-DGGML_(AVX\w*|FMA|F16C|BMI2)=ON", flags)]


def serving_versions() -> dict[str, str]:
    """Everything that the product needs, short of what only prepares models."""
    seen: set[tuple[str, str]] = set()
    waiting = [("appliance", "")]
    while waiting:
        name, extra = wanted = waiting.pop()
        if wanted in seen or name in PREPARING:
            continue
        seen.add(wanted)
        for needed in map(Requirement, distribution(name).requires or ()):
            if needed.marker is None or needed.marker.evaluate({"extra": extra}):
                waiting += [(canonicalize_name(needed.name), it) for it in ("", *needed.extras)]
    return {name: version(name) for name, _ in sorted(seen) if name != "appliance"}


def native_wheels() -> Path:
    """The folder of those that are compiled for the baseline. The first time takes minutes."""
    script = Path(__file__).with_name("native-wheels.sh")
    printed = _run(
        ["bash", str(script), sys.executable, *(f"{name}=={version(name)}" for name in NATIVE)],
        "llama.cpp and hnswlib could not be built. Install a C++ compiler and Python's headers.",
    )
    return Path(printed.strip())


def gather_wheels(folder: Path) -> list[Path]:
    """With pip's own, since a server's Python may come without it."""
    pins = [f"{name}=={it}" for name, it in serving_versions().items() if name not in NATIVE]
    for wheel in native_wheels().glob("*.whl"):
        shutil.copyfile(wheel, folder / wheel.name)
    options = ["--quiet", "--no-deps", "--only-binary=:all:", "--dest", str(folder)]
    _run(
        [sys.executable, "-P", "-m", "pip", "download", *options, *pins, _pip()],
        "The wheels could not be downloaded. Run this on a full install that reaches an index.",
    )
    _pack_product(folder)
    return sorted(folder.glob("*.whl"))


def product_files(package: Path) -> list[Path]:
    """A checkout's sample site is a link to its root, which may hold documents and secrets too."""
    files = [path for path in files_under(package) if "__pycache__" not in path.parts]
    checkout = package.parent.resolve()
    if not (checkout / ".git").exists():
        return files
    listed = _run(["git", "-C", str(checkout), "ls-files", "-z"], "git cannot read this checkout.")
    tracked = {checkout / name for name in listed.split("\0")}
    own = package.resolve()
    return [p for p in files if p.resolve().is_relative_to(own) or p.resolve() in tracked]


def _pip() -> str:
    return f"pip=={_run([sys.executable, '-P', '-m', 'pip', '-V'], 'Install pip.').split()[1]}"


def _pack_product(folder: Path) -> None:
    """From the files that are running, so that it needs no checkout and no build tool."""
    installed = distribution("appliance")
    stem = f"appliance-{installed.version}"
    files = {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes()
        for path in product_files(PACKAGE)
    }
    for name in ("METADATA", "WHEEL", "entry_points.txt"):
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    record = f"{stem}.dist-info/RECORD"
    lines = [f'"{name}",sha256={_encoded(data)},{len(data)}\n' for name, data in files.items()]
    files[record] = "".join([*lines, f"{record},,\n"]).encode()
    with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        for name, data in files.items():
            wheel.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)


def _encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def _run(command: list[str], fault: str) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        raise ApplianceError(fault)
    return done.stdout
