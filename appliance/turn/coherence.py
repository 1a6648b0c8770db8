"""Checks that procedures and gates name domains and columns which the index has."""

from collections.abc import Iterator, Mapping

from appliance.flows.definition import Flow, Lookup
from appliance.knowledge.snapshot import Snapshot
from appliance.settings.site import Site


def mismatches(site: Site, flows: Mapping[str, Flow], snapshot: Snapshot) -> Iterator[str]:
    remedy = "Correct it, or add the domain and run `appliance index`."
    for key in sorted(site.settings.rollout.gates.keys() - snapshot.domains.keys()):
        yield f"[rollout.gates]: there is no domain '{key}'. {remedy}"
    facts = {process.id: process.facts for process in snapshot.table.processes}
    for flow in flows.values():
        path = site.config / "flows" / f"{flow.id}.toml"
        if flow.domain not in snapshot.domains:
            yield f"{path}: there is no domain '{flow.domain}'. {remedy}"
        for step in flow.steps:
            if (
                isinstance(step, Lookup)
                and step.column
                and step.column not in facts.get(flow.domain, {})
            ):
                yield (
                    f"{path}, step '{step.id}': the process table has no '{step.column}' "
                    f"for '{flow.domain}'. Fill that cell, or correct the column."
                )
