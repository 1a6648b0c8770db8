"""Who is asking."""

from dataclasses import dataclass

from appliance.settings.access import ROLES, Role


@dataclass(frozen=True, slots=True)
class Principal:
    id: str
    """What was authenticated: `token:3`, `user:caja1`, or `cli`."""
    user_id: str
    """Who the caller says is typing. It grants nothing."""
    groups: frozenset[str] = frozenset()
    roles: frozenset[Role] = frozenset({"employee"})
    name: str = ""
    """For display."""

    @property
    def is_token(self) -> bool:
        return self.id.startswith("token:")


COMMAND_LINE = Principal("cli", "cli", roles=frozenset(ROLES))
