"""What a check has to say."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

Level = Literal["ok", "warning", "failure"]
GIGABYTE = 1 << 30
NIGHTLY = timedelta(hours=36)
"""The age at which something done every night has plainly missed one."""


@dataclass(frozen=True, slots=True)
class Finding:
    level: Level
    text: str
    """Unless all is well: the cause, then the remedy."""


def ok(text: str) -> Finding:
    return Finding("ok", text)


def warning(text: str) -> Finding:
    return Finding("warning", text)


def failure(text: str) -> Finding:
    return Finding("failure", text)


def aged(what: str, at: datetime, remedy: str) -> Finding:
    age = datetime.now(UTC) - at
    text = f"{what} {max(age, timedelta()) // timedelta(hours=1)} h ago."
    return warning(f"{text} {remedy}") if age > NIGHTLY else ok(text)
