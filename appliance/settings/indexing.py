"""Settings of the nightly index."""

from pydantic import Field

from appliance.settings.section import Section


class IndexingSettings(Section):
    """The `[indexing]` table. Each limit is for one file."""

    max_file_mb: float = Field(500, gt=0)
    max_seconds: float = Field(7200, gt=0, le=86_400)
    """Set by OCR, which takes seconds a page."""
    max_memory_mb: int = Field(2048, ge=256)
    max_sentences: int = Field(200_000, ge=1, le=10_000_000)
    max_identifiers: int = Field(20, ge=0)
    settle_seconds: float = Field(2, ge=0, le=600)
    """How long a file must have stayed the same before it is taken as fully copied."""
