"""Folders limited to groups."""

import unicodedata

import pytest

from appliance.access.folders import check_limits, hidden_folders, may_read
from appliance.access.principal import COMMAND_LINE, Principal
from appliance.errors import ApplianceError
from appliance.settings.access import ROLES, AccessSettings

DECOMPOSED = unicodedata.normalize("NFD", "Dirección/")
PATHS = ["a.md", "PLD/b.md", "pld/casos/c.md", "pld-publico/d.md", f"{DECOMPOSED}e.md"]
SETTINGS = AccessSettings(
    folders={"pld": ("Cumplimiento", "legal"), "/pld/casos/": ("casos",), "dirección": ()}
)


def member_of(*groups):
    return Principal("user:a", "a", frozenset(groups), frozenset(ROLES))


@pytest.mark.parametrize(
    ("principal", "hidden"),
    [
        (member_of(), {"PLD/", "pld/casos/", DECOMPOSED}),
        (member_of("cumplimiento"), {"pld/casos/", DECOMPOSED}),
        (member_of("casos"), {"PLD/", "pld/casos/", DECOMPOSED}),
        (member_of("LEGAL", "casos"), {DECOMPOSED}),
        (Principal("token:1", "cli"), {"PLD/", "pld/casos/", DECOMPOSED}),
        (COMMAND_LINE, set()),
    ],
)
def test_every_limit_on_the_way_down_must_be_met_whatever_the_case_or_role(principal, hidden):
    assert hidden_folders(principal, SETTINGS, PATHS) == hidden
    for path in PATHS:
        assert may_read(principal, SETTINGS, path) == (not path.startswith(tuple(hidden)))


def test_a_renamed_folder_is_never_opened_to_all():
    settings, renamed = AccessSettings(folders={"pld": ("legal",)}), ["a.md", "pld-2027/b.md"]
    with pytest.raises(ApplianceError, match="'pld/'"):
        check_limits(settings, renamed)
    with pytest.raises(ApplianceError, match="renamed"):
        hidden_folders(member_of(), settings, renamed)
    assert hidden_folders(member_of("legal"), settings, renamed) == set()


@pytest.mark.parametrize("folder", ["", "/", "../x", "./x", "a//b", "a\\b"])
def test_a_limit_must_name_a_folder(folder):
    with pytest.raises(ValueError, match="not a folder"):
        AccessSettings(folders={folder: ("legal",)})
