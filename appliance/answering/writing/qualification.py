"""The jobs that a site's models have earned, as `appliance models qualify` stored them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from appliance.knowledge import storage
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
    remedy = "Delete it, or run `appliance models qualify`."
    stored = storage.load(_path(site), Qualification, remedy)
    if stored is None or stored.checksums != checksums:
        return frozenset()
    return frozenset(job for job, verdict in stored.verdicts.items() if verdict.qualified)


def store(site: Site, qualification: Qualification) -> Path:
    storage.store(_path(site), qualification)
    return _path(site)


def _path(site: Site) -> Path:
    return site.data / "qualification.json"
