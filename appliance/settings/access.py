"""Settings of sign-in and of what is kept."""

import unicodedata
from pathlib import Path
from typing import Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from appliance.settings.section import Section

Role = Literal["employee", "operator", "owner", "auditor", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)


def canonical(name: str) -> str:
    """Names of accounts, groups and folders compare without regard to case or Unicode form."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


class AccessSettings(Section):
    """The `[access]` table."""

    idle_minutes: int = Field(15, ge=2, le=1440)
    session_hours: int = Field(12, ge=1, le=168)
    failures_per_account: int = Field(5, ge=1)
    failures_per_address: int = Field(50, ge=1)
    lockout_minutes: int = Field(15, ge=1, le=1440)
    requests_per_minute: int = Field(600, ge=1)
    token_requests_per_minute: int = Field(12_000, ge=1)
    folders: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """The groups that may read each limited folder of the corpus."""

    @field_validator("folders")
    @classmethod
    def _under_the_corpus(cls, folders: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        for folder in folders:
            if "\\" in folder or {"", ".", ".."} & set(folder.strip("/").split("/")):
                raise ValueError(f"'{folder}' is not a folder under corpus/, such as 'legal/pld'")
        return folders


class LdapSettings(Section):
    """The `[ldap]` table. With no `url`, only local accounts sign in."""

    url: str | None = Field(None, pattern=r"^ldaps?://[^/\s]+/?$")
    ca_file: Path | None = None
    bind_dn: str = ""
    bind_password_file: Path | None = None
    base_dn: str = ""
    login_attribute: str = Field("sAMAccountName", pattern=r"^[A-Za-z][A-Za-z0-9-]*$")
    name_attribute: str = "displayName"
    groups_attribute: str = "memberOf"
    roles: dict[Role, tuple[str, ...]] = Field(default_factory=dict)
    """The directory's groups, by distinguished name, that hold each role."""
    groups: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """The same, for each group that `access.folders` names."""
    timeout_seconds: int = Field(5, ge=1, le=60)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        needed = ("bind_dn", "bind_password_file", "base_dn", "roles")
        if self.url and (missing := [key for key in needed if not getattr(self, key)]):
            raise ValueError(f"with a url it also needs {', '.join(missing)}")
        return self


class RecordsSettings(Section):
    """The `[records]` table."""

    retention_days: int = Field(1825, ge=1, le=36_500)
    case_retention_days: int = Field(3650, ge=1, le=36_500)
    audit_retention_days: int = Field(3650, ge=1, le=36_500)

    @model_validator(mode="after")
    def _audit_outlives_turns(self) -> Self:
        if self.audit_retention_days < self.retention_days:
            raise ValueError("audit_retention_days is less than retention_days")
        return self
