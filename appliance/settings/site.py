"""A site: the folder that holds one installation, and its settings."""

import json
import logging
import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

from appliance.errors import ApplianceError
from appliance.settings.access import AccessSettings, LdapSettings, RecordsSettings
from appliance.settings.answers import AnswersSettings, RoutingSettings
from appliance.settings.bank import BankSettings
from appliance.settings.indexing import IndexingSettings
from appliance.settings.models import ModelsSettings
from appliance.settings.procedures import HandoffSettings, ProceduresSettings, RolloutSettings
from appliance.settings.section import Section, read_toml, validated
from appliance.settings.server import ServerSettings

PREFIX = "APPLIANCE_"


class Settings(Section):
    bank: BankSettings = BankSettings()
    server: ServerSettings = ServerSettings()
    models: ModelsSettings = ModelsSettings()
    indexing: IndexingSettings = IndexingSettings()
    routing: RoutingSettings = RoutingSettings()
    answers: AnswersSettings = AnswersSettings()
    procedures: ProceduresSettings = ProceduresSettings()
    handoff: HandoffSettings = HandoffSettings()
    rollout: RolloutSettings = RolloutSettings()
    access: AccessSettings = AccessSettings()
    ldap: LdapSettings = LdapSettings()
    records: RecordsSettings = RecordsSettings()


@dataclass(frozen=True)
class Site:
    root: Path
    settings: Settings

    @property
    def config(self) -> Path:
        return self.root / "config"

    @property
    def corpus(self) -> Path:
        return self.root / "corpus"

    @property
    def data(self) -> Path:
        return self.root / "data"

    @property
    def models(self) -> Path:
        return self.root / self.settings.models.dir

    def today(self) -> date:
        return datetime.now(self.settings.bank.timezone).date()


def load_site(root: Path) -> Site:
    if not root.is_dir():
        raise ApplianceError(f"There is no site at {root}. Create it with `appliance init {root}`.")
    path = root / "config" / "appliance.toml"
    values = read_toml(path) if path.exists() else {}
    settings = validated(Settings, values, path)
    if overrides := _environment():
        for section, keys in overrides.items():
            values[section] = values.get(section, {}) | keys
        settings = validated(Settings, values, f"{PREFIX}* variables")
    return Site(root.resolve(), settings)


def _environment() -> dict[str, dict[str, Any]]:
    """`APPLIANCE_SERVER_PORT` sets `port` in `[server]`. Lists and tables are written as JSON."""
    overrides: dict[str, dict[str, Any]] = {}
    for name, text in os.environ.items():
        if not name.startswith(PREFIX) or name == f"{PREFIX}SITE":
            continue
        section, _, key = name.removeprefix(PREFIX).lower().partition("_")
        if section not in Settings.model_fields:
            # Not fatal: container platforms invent variables from a service's name.
            logging.getLogger(__name__).warning("%s is no setting. Unset or correct it.", name)
            continue
        value: Any = text
        if text.startswith(("[", "{")):
            with suppress(ValueError):
                value = json.loads(text)
        overrides.setdefault(section, {})[key.lstrip("_")] = value
    return overrides
