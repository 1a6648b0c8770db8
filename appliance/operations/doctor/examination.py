"""Runs the checks. One that fails never keeps the others from running."""

from collections.abc import Callable, Iterator, Mapping

from appliance.errors import ApplianceError
from appliance.operations.doctor import knowledge, machine, network, storage
from appliance.operations.doctor.findings import Finding, failure
from appliance.settings.site import Site

Check = Callable[[Site], Finding | Iterator[Finding]]

CHECKS: dict[str, Check] = {
    "cpu": machine.cpu,
    "memory": machine.memory,
    "disk": machine.disk,
    "ocr": machine.ocr,
    "models": knowledge.models,
    "configuration": knowledge.configuration,
    "index": knowledge.index,
    "records": storage.records,
    "backup": storage.backup,
    "permissions": storage.permissions,
    "directory": network.directory,
    "certificate": network.certificate,
}


def examine(site: Site, checks: Mapping[str, Check]) -> Iterator[tuple[str, Finding]]:
    for name, check in checks.items():
        try:
            found = check(site)
            for finding in [found] if isinstance(found, Finding) else found:
                yield name, finding
        except ApplianceError as error:
            yield name, failure(str(error))
        except OSError as error:
            yield name, failure(f"{error}. Check the path, and run this as the site's owner.")
