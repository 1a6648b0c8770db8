"""Keeps two runs from changing a site's snapshots at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from appliance.errors import ConflictError
from appliance.knowledge.storage import private_folder


@contextmanager
def only_run(data: Path) -> Iterator[None]:
    """The system releases the lock when its process ends, however it ends."""
    try:
        held = FileLock(private_folder(data) / "index.lock", mode=0o600).acquire(timeout=0)
    except Timeout:
        raise ConflictError(
            "Another `appliance index` is running on this site. Wait for it to finish."
        ) from None
    with held:
        yield
