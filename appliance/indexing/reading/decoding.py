"""A text file's characters."""

import re
from pathlib import Path

from charset_normalizer import from_bytes

from appliance.errors import ApplianceError

# Pasted from mail or the web, they look like the spaces that set off columns, marks and quotes.
_NO_BREAK_SPACE = re.compile("[\xa0\u2007\u202f]")


def read_text(path: Path) -> str:
    """Only the encodings that Mexican offices save are tried: short files mislead a free guess."""
    match = from_bytes(
        path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1
    ).best()
    if match is None or "\x00" in str(match):
        raise ApplianceError("It is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return _NO_BREAK_SPACE.sub(" ", str(match))
