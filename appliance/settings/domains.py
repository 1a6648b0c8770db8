"""The files in `config/domains`, one for each subject that the assistant covers."""

from pathlib import Path

from pydantic import Field

from appliance.settings.section import Section, read_toml, validated


class DomainSettings(Section):
    name: str | None = None
    description: str = ""
    examples: tuple[str, ...] = ()
    documents: tuple[str, ...] = ()
    threshold: float = Field(0.7, ge=0, le=1)


def load_domains(config: Path) -> dict[str, DomainSettings]:
    return {
        path.stem: validated(DomainSettings, read_toml(path), path)
        for path in sorted((config / "domains").glob("[!.]*.toml"))
    }
