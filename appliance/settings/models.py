"""Settings of the local models."""

import os
from pathlib import Path

from pydantic import Field, HttpUrl

from appliance.settings.section import Section

NO_RERANKER = "none"


def _cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, 8)


class ModelsSettings(Section):
    """The `[models]` table. A model is named by a path from the site's folder, or a hub name."""

    dir: Path = Path("models")
    profile: str | None = Field(None, min_length=1)
    embedder: str | None = Field(None, min_length=1)
    reranker: str | None = Field(None, min_length=1)
    language_model: str | None = Field(None, min_length=1)
    tuned: bool = True
    threads: int = Field(default_factory=_cores, ge=1, le=256)
    context_tokens: int = Field(2048, ge=256, le=32768)
    choose_seconds: float = Field(5, gt=0, le=600)
    write_seconds: float = Field(60, gt=0, le=600)
    server_url: HttpUrl | None = None
    server_key_file: Path | None = None
