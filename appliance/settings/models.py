"""Settings of the local models."""

from pathlib import Path

from appliance.settings.section import Section


class ModelsSettings(Section):
    """The `[models]` table."""

    dir: Path = Path("models")
