"""Who is asking."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from appliance.settings.access import ROLES, Role

if TYPE_CHECKING:
    from appliance.records.cases import Case
    from appliance.records.conversations import Conversation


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

    def owns(self, record: "Conversation | Case") -> bool:
        return (record.owner, record.user_id) == (self.id, self.user_id)


COMMAND_LINE = Principal("cli", "cli", roles=frozenset(ROLES))
