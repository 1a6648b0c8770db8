"""A text file's characters."""

from pathlib import Path

from charset_normalizer import from_bytes

from appliance.errors import ApplianceError


def read_text(path: Path) -> str:
    """Only the encodings that Mexican offices save are tried: short files mislead a free guess."""
    match = from_bytes(
        path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1
    ).best()
    if match is None or "\x00" in str(match):
        raise ApplianceError("It is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(match)
