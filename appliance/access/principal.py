"""Who is asking."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Principal:
    id: str
    """What was authenticated: `token:3`, `user:caja1`, or `cli`."""
    user_id: str
    """Who the caller says is typing. It grants nothing."""
    groups: frozenset[str] = frozenset()


COMMAND_LINE = Principal("cli", "cli")
