"""Converts one model in a process of its own, so that torch never enters one that will serve."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from appliance.errors import ApplianceError
from appliance.inference.installation import GGUF, Role

OFFLINE = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "ORT_DISABLE_TELEMETRY": "1"}


def convert(role: Role, name: str, source: Path, folder: Path, delta: Path | None) -> None:
    if role == "language_model" and source.is_file():
        shutil.copyfile(source, folder / GGUF)
        return
    finished = subprocess.run(
        [sys.executable, "-P", "-m", __name__, role, name, source, folder, delta or ""],
        env=os.environ | OFFLINE,
        capture_output=True,
        text=True,
    )
    if finished.returncode:
        said = finished.stdout.strip().splitlines()
        raise ApplianceError(
            said[-1]
            if said
            else f"Preparing {name} was stopped. Check that 3 GB of memory is free."
        )


def _convert(role: str, name: str, source: Path, folder: Path, delta: Path | None) -> None:
    if role == "language_model":
        from appliance.provisioning.gguf_export import export_gguf

        export_gguf(name, source, folder / GGUF)
    else:
        from appliance.provisioning.encoder_export import prepare_embedder, prepare_reranker

        (prepare_embedder if role == "embedder" else prepare_reranker)(name, source, folder, delta)


def _main(role: str, name: str, source: str, folder: str, delta: str) -> int:
    try:
        _convert(role, name, Path(source), Path(folder), Path(delta) if delta else None)
    except ApplianceError as error:
        print(error)
    except ModuleNotFoundError as error:
        print(f"Preparing {name} needs {error.name}. Prepare it on a machine with a full install.")
    except Exception as error:  # The libraries raise anything for a model that they cannot read.
        cause = " ".join(str(error).split())[:200]
        print(f"{name} could not be prepared ({cause}). Check its files and the free disk space.")
    else:
        return 0
    return 1


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
