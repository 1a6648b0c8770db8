"""The profiles, and what is known of each model that they name."""

from pathlib import Path

from appliance.inference.installation import Role
from appliance.settings.section import Section, read_toml, validated


class Listing(Section):
    licence: str = "unknown"
    notice: str | None = None
    revision: str = "main"
    sha256: str | None = None


class Manifest(Section):
    default: str
    fallback: str
    profiles: dict[str, dict[Role, str]]
    models: dict[str, Listing]

    def listing(self, name: str) -> Listing:
        return self.models.get(name, Listing())


def read_manifest() -> Manifest:
    path = Path(__file__).with_name("manifest.toml")
    return validated(Manifest, read_toml(path), path)
