"""Settings that describe the institution."""

from pathlib import Path
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator

from appliance.settings.section import Section

LOGO_TYPES = {".svg": "image/svg+xml", ".png": "image/png", ".jpg": "image/jpeg"}


class BankSettings(Section):
    """The `[bank]` table."""

    name: str = Field("Asistente de sucursal", min_length=1, max_length=80)
    logo: Path | None = None
    """Under the site's folder."""
    colour: str = Field("#14507a", pattern=r"^#[0-9a-fA-F]{6}$")
    starters: tuple[str, ...] = Field((), max_length=12)
    """Questions for the empty chat. Without them, each domain offers one of its examples."""
    timezone: ZoneInfo = ZoneInfo("America/Mexico_City")

    @field_validator("logo")
    @classmethod
    def _is_an_image(cls, logo: Path | None) -> Path | None:
        if logo and logo.suffix.lower() not in LOGO_TYPES:
            raise ValueError(f"the logo must be one of {', '.join(LOGO_TYPES)}")
        return logo
