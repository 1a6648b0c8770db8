"""Settings of the HTTP server."""

from pydantic import Field

from appliance.settings.section import Section


class ServerSettings(Section):
    """The `[server]` table."""

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
