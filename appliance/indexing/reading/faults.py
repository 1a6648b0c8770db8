"""Saying why a file cannot be read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from appliance.errors import ApplianceError

_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn whatever a format's library raises on a bad file into a cause and a remedy."""
    try:
        with path.open("rb") as file:
            opening = file.read(len(_COMPOUND_FILE))
    except OSError as error:
        raise ApplianceError(
            f"It cannot be opened ({error.strerror}). Check its path and owner."
        ) from None
    if not opening:
        raise ApplianceError("It is empty. Copy it again or remove it.")
    if opening == _COMPOUND_FILE:
        raise ApplianceError(
            "It is encrypted, or in an Office 97-2003 format. "
            "Save it as DOCX, XLSX or PPTX with no password."
        )
    try:
        yield
    except (ApplianceError, MemoryError, ImportError):
        raise
    except Exception as error:
        # Damaged archives and XML fail in too many ways to list.
        detail = " ".join(f"{type(error).__name__}: {error}".split())[:120]
        raise ApplianceError(
            f"It is corrupt, or not a real {path.suffix.lower()} file ({detail}). Save it again."
        ) from error
