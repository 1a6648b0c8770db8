"""Fixed sentences kept in a data file, and choices numbered for plain text."""

from collections.abc import Sequence
from pathlib import Path

from appliance.settings.section import read_toml


class Sayings:
    def __init__(self, path: Path) -> None:
        self.texts = read_toml(path)

    def __call__(self, key: str, /, **values: object) -> str:
        """A key may name an entry of a table: `rejected.length`."""
        table, _, name = key.rpartition(".")
        template: str = (self.texts[table] if table else self.texts)[name]
        return template.format(**values)


def numbered(options: Sequence[str]) -> list[str]:
    return [f"{number}. {option}" for number, option in enumerate(options, 1)]
