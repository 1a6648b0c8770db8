"""This machine's tesseract, with all that it needs on a server that has none."""

import re
import shutil
import subprocess
from pathlib import Path

from appliance.errors import ApplianceError

# These belong to the C library, and work only with the server's own loader.
_GLIBC = re.compile(r"(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|util|anl))\.so")
_REMEDY = "Install the packages tesseract-ocr and tesseract-ocr-spa, or give --without-ocr."


def ocr_files() -> dict[str, Path]:
    """By their names in the bundle."""
    program = shutil.which("tesseract")
    if program is None:
        raise ApplianceError(f"The bundle carries tesseract, which is missing here. {_REMEDY}")
    data = _data_folder(program)
    libraries = re.findall(r"(\S+) => (/.*) \(0x", _output("ldd", program))
    if not libraries or data is None:
        raise ApplianceError(f"{program} is a script, or has no Spanish data. {_REMEDY}")
    return {
        "ocr/tesseract": Path(program),
        **{f"ocr/tessdata/{name}": data / name for name in ("spa.traineddata", "configs/tsv")},
        **{f"ocr/lib/{name}": Path(path) for name, path in libraries if not _GLIBC.match(name)},
    }


def _data_folder(program: str) -> Path | None:
    # Only tesseract 5 says where its data is. RHEL 9 has tesseract 4.
    stated = re.findall(r'in "(.+)"', _output(program, "--list-langs"))
    folders = map(Path, (*stated, "/usr/share/tesseract/tessdata"))
    return next((folder for folder in folders if (folder / "spa.traineddata").exists()), None)


def _output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout
