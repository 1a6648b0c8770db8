"""The jobs that a site's models have earned, as `appliance models qualify` stored them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from appliance.errors import ApplianceError
from appliance.settings.section import Section
from appliance.settings.site import Site

Job = Literal["evidence", "rewriting"]


class Verdict(Section):
    qualified: bool
    reason: str


class Qualification(Section):
    checksums: dict[str, str]
    verdicts: dict[Job, Verdict]


def qualified_jobs(site: Site, checksums: Mapping[str, str]) -> frozenset[Job]:
    """None, unless these very models were measured."""
    path = _path(site)
    if not path.exists():
        return frozenset()
    try:
        stored = Qualification.model_validate_json(path.read_bytes())
    except ValueError:
        raise ApplianceError(
            f"{path} is damaged. Delete it, or run `appliance models qualify`."
        ) from None
    if stored.checksums != checksums:
        return frozenset()
    return frozenset(job for job, verdict in stored.verdicts.items() if verdict.qualified)


def store(site: Site, qualification: Qualification) -> Path:
    path = _path(site)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.write_text(qualification.model_dump_json(indent=1) + "\n", encoding="utf-8")
    return draft.replace(path)


def _path(site: Site) -> Path:
    return site.data / "qualification.json"
