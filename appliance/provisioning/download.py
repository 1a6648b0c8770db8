"""Models from the hub into the usual Hugging Face cache: resumed, reported and checked."""

import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import httpx2
from filelock import FileLock
from huggingface_hub import (
    constants,
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    list_repo_files,
)
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.file_download import http_get, repo_folder_name
from huggingface_hub.utils import build_hf_headers, disable_progress_bars  # type: ignore[attr-defined]

from appliance.errors import ApplianceError
from appliance.inference.installation import sha256
from appliance.provisioning.manifest import Listing
from appliance.provisioning.sources import RefusedError

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

WEIGHTS = (".safetensors", ".gguf")
# What sentence-transformers and transformers read: the top folder, and numbered module folders.
NEEDED = re.compile(r"(\d+_\w+/)?[^/]+\.(json|txt|model|safetensors)")


def download(name: str, listing: Listing, report: Callable[[str], None]) -> Path:
    """The folder of `owner/repository`, or the one file of `owner/repository/file.gguf`."""
    owner, repository, *inside = name.split("/")
    repository = f"{owner}/{repository}"
    constants.HF_HUB_DISABLE_TELEMETRY = True
    disable_progress_bars()
    try:
        if inside:
            return _file(repository, "/".join(inside), listing, report)
        listed = list_repo_files(repository, revision=listing.revision)
        files = sorted(filter(NEEDED.fullmatch, listed), key=lambda file: "/" in file)
        if not any(file.endswith(WEIGHTS) for file in files):
            raise ApplianceError(
                f"{name} has no safetensors weights. Name another model, or one GGUF file in it."
            )
        paths = [_file(repository, file, listing, report) for file in files]
        return paths[0].parent
    except HfHubHTTPError as error:
        status = error.response.status_code
        if status in (401, 403, 404):
            raise RefusedError(name, status) from None
        raise ApplianceError(f"The hub answered {status} for {name}. Try again later.") from None
    except (httpx2.HTTPError, ConnectionError) as error:
        raise ApplianceError(
            f"{name} could not be downloaded ({type(error).__name__}). Check the connection and "
            "run the command again, which resumes; without a network, install from a bundle."
        ) from None


def _file(repository: str, file: str, listing: Listing, report: Callable[[str], None]) -> Path:
    if file.endswith(WEIGHTS):
        _cache_weights(repository, file, listing, report)
    return Path(hf_hub_download(repository, file, revision=listing.revision))


def _cache_weights(
    repository: str, file: str, listing: Listing, report: Callable[[str], None]
) -> None:
    """The hub's client neither resumes after it is stopped nor checks what it has received."""
    url = hf_hub_url(repository, file, revision=listing.revision)
    stated = get_hf_file_metadata(url)
    if not re.fullmatch(r"[\w.-]+", etag := stated.etag or "") or not stated.size:
        raise ApplianceError(f"{url} is not answered as a model hub would. Check HF_ENDPOINT.")
    expected = listing.sha256 or (etag if re.fullmatch("[0-9a-f]{64}", etag) else None)
    folder = Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=repository, repo_type="model"))
    blob, partial = folder / "blobs" / etag, folder / "blobs" / f"{etag}.partial"
    blob.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "download.lock"):
        if not blob.exists():
            with _Progress(partial, f"Downloading {repository}", stated.size, report) as output:
                http_get(
                    url,
                    output,
                    resume_size=output.tell(),
                    headers=build_hf_headers(),
                    expected_size=stated.size,
                )
            partial.rename(blob)
        if expected not in (None, sha256(blob)):
            blob.unlink()
            raise ApplianceError(
                f"{file} of {repository} does not match its checksum, and was deleted. "
                "Run the command again to download it afresh."
            )


class _Progress(io.BufferedWriter):
    """A file that is appended to, with a line for each tenth of it."""

    def __init__(self, path: Path, label: str, size: int, report: Callable[[str], None]) -> None:
        super().__init__(io.FileIO(path, "ab"))
        self._label, self._size, self._report = label, size, report
        self._tenths = -1
        self._say()

    def write(self, data: "ReadableBuffer", /) -> int:
        written = super().write(data)
        self._say()
        return written

    def _say(self) -> None:
        if (tenths := 10 * self.tell() // self._size) > self._tenths:
            self._tenths = tenths
            self._report(f"{self._label}: {10 * tenths}% of {self._size / 1e6:,.0f} MB")
