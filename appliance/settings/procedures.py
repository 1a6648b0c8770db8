"""Settings of procedures, hand-off and rollout."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, HttpUrl, model_validator

from appliance.settings.access import canonical
from appliance.settings.section import Section

Gate = Literal["off", "shadow", "on"]
Group = Annotated[str, AfterValidator(canonical)]


class Endpoint(Section):
    """A system inside the bank's network."""

    url: HttpUrl
    token_file: Path | None = None
    """Holds a bearer token. Relative to the site, like `ca_file`."""
    ca_file: Path | None = None
    timeout_seconds: float = Field(10, gt=0, le=120)

    @model_validator(mode="after")
    def _no_password(self) -> Self:
        if self.url.username or self.url.password:
            raise ValueError("the url holds a password; use token_file")
        return self


class ConnectorSettings(Endpoint):
    """A `[procedures.connectors.NAME]` table."""

    retry_seconds: float = Field(5, gt=0)
    overdue_minutes: float = Field(30, gt=0)


class ProceduresSettings(Section):
    """The `[procedures]` table."""

    idle_minutes: float = Field(5, gt=0, le=60)
    allowed_hosts: tuple[str, ...] = ()
    connectors: dict[str, ConnectorSettings] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _hosts_are_listed(self) -> Self:
        allowed = {host.lower() for host in self.allowed_hosts}
        for name, connector in self.connectors.items():
            host = connector.url.host
            if not allowed & {host, f"{host}:{connector.url.port}"}:
                raise ValueError(f"connector '{name}' calls {host}, which is not in allowed_hosts")
        return self


class HandoffSettings(Section):
    """The `[handoff]` table."""

    default_queue: str = Field("general", min_length=1)
    claim_minutes: float = Field(10, gt=0)
    duty_minutes: float = Field(2, gt=0)
    groups: dict[str, frozenset[Group]] = Field(default_factory=dict)
    """Limits a queue to the operators of some groups."""


class RolloutSettings(Section):
    """The `[rollout]` table."""

    enabled: bool = True
    users: tuple[str, ...] | None = None
    """Everyone, when it is not set."""
    gates: dict[str, Gate] = Field(default_factory=dict)
    default_gate: Gate = "on"
    previous: Endpoint | None = None
