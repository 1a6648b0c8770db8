"""Settings of the nightly index."""

from appliance.settings.section import Section


class IndexingSettings(Section):
    """The `[indexing]` table."""
