"""Which folders of the corpus a person may read."""

from collections.abc import Iterable

from appliance.access.principal import COMMAND_LINE, Principal
from appliance.errors import UnavailableError
from appliance.settings.access import AccessSettings, canonical


def may_read(principal: Principal, settings: AccessSettings, path: str) -> bool:
    """`path` is under the corpus folder. Every limit on the way down to it must be met."""
    return not canonical(path).startswith(_closed(principal, settings))


def hidden_folders(
    principal: Principal, settings: AccessSettings, paths: Iterable[str]
) -> frozenset[str]:
    """The folders of these documents that are closed to the principal, as they are spelled there.

    Refuses if a limit that shuts the principal out matches nothing, as after a folder is renamed.
    """
    if not (closed := _closed(principal, settings)):
        return frozenset()
    folders = _folders(paths)
    _require(closed, folders)
    return frozenset(folder for folder, name in folders.items() if name.startswith(closed))


def check_limits(settings: AccessSettings, paths: Iterable[str]) -> None:
    _require(map(_prefix, settings.folders), _folders(paths))


def _closed(principal: Principal, settings: AccessSettings) -> tuple[str, ...]:
    if principal.id == COMMAND_LINE.id:
        return ()
    own = set(map(canonical, principal.groups))
    return tuple(
        _prefix(folder)
        for folder, groups in settings.folders.items()
        if own.isdisjoint(map(canonical, groups))
    )


def _prefix(folder: str) -> str:
    return canonical(folder.strip("/") + "/")


def _folders(paths: Iterable[str]) -> dict[str, str]:
    return {folder: canonical(folder) for folder in {path[: path.rfind("/") + 1] for path in paths}}


def _require(limits: Iterable[str], folders: dict[str, str]) -> None:
    for limit in limits:
        if not any(name.startswith(limit) for name in folders.values()):
            raise UnavailableError(
                f"access.folders limits '{limit}', which holds no indexed document. If the folder "
                "was renamed, correct the setting; if it is gone, remove it."
            )
