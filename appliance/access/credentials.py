"""What tokens, sessions and accounts share: secrets that are stored hashed, names and grants."""

import hashlib
import re
import secrets
from collections.abc import Iterable

from appliance.errors import ApplianceError
from appliance.settings.access import ROLES, canonical


class NotSignedInError(ApplianceError):
    """The caller is not known."""


class ThrottledError(ApplianceError):
    """The caller has to wait."""

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def hashed(secret: str) -> str:
    """A fast hash will do: these secrets are random, so they cannot be guessed from it."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def is_name(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.@-]{0,63}", name))


def checked_roles(roles: Iterable[str]) -> list[str]:
    """Everyone is also an employee."""
    held = {"employee", *roles}
    if unknown := held.difference(ROLES):
        raise ApplianceError(f"'{min(unknown)}' is not a role. Use {', '.join(ROLES)}.")
    return [role for role in ROLES if role in held]


def checked_groups(groups: Iterable[str]) -> list[str]:
    return sorted({canonical(group) for group in groups} - {""})
