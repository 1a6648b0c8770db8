"""Keeps a second run, or another user, from changing a site's snapshots."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from appliance.errors import ApplianceError, ConflictError
from appliance.knowledge.schema import SNAPSHOTS
from appliance.knowledge.storage import private_folder


def own_data(data: Path) -> Path:
    """What root wrote here, under sudo, would be closed to the server."""
    snapshots = private_folder(data) / SNAPSHOTS
    if snapshots.exists() and (owner := snapshots.stat().st_uid) != os.geteuid():
        raise ApplianceError(
            f"{snapshots} belongs to user {owner}. Run this as the server's user, "
            f"who must own all of {data}."
        )
    return data


@contextmanager
def only_run(data: Path) -> Iterator[None]:
    """The system releases the lock when its process ends, however it ends."""
    try:
        held = FileLock(own_data(data) / "index.lock", mode=0o600).acquire(timeout=0)
    except Timeout:
        raise ConflictError(
            "Another `appliance index` is running on this site. Wait for it to finish."
        ) from None
    with held:
        yield
