"""Settings of the HTTP server."""

from pathlib import Path
from typing import Self

from pydantic import Field, IPvAnyNetwork, model_validator

from appliance.settings.section import Section


class ServerSettings(Section):
    """The `[server]` table."""

    host: str = Field("127.0.0.1", min_length=1)
    port: int = Field(8000, ge=0, le=65535)
    tls_certificate: Path | None = None
    tls_key: Path | None = None
    proxies: tuple[IPvAnyNetwork, ...] = ()
    """Addresses of the reverse proxies that end TLS in front of this server."""
    public_url: str | None = Field(None, pattern=r"^https?://[^/\s]+/?$")
    turn_workers: int = Field(4, ge=1, le=256)
    waiting_turns: int = Field(44, ge=0)

    @property
    def own_host(self) -> str:
        """Where this machine reaches the server, also when that listens on every address."""
        return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)

    @model_validator(mode="after")
    def _certificate_with_key(self) -> Self:
        if (self.tls_certificate is None) != (self.tls_key is None):
            raise ValueError("tls_certificate and tls_key go together")
        return self
