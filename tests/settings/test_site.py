import pytest

from appliance.errors import ApplianceError
from appliance.settings.site import load_site


def write(root, text):
    (root / "config").mkdir()
    (root / "config" / "appliance.toml").write_bytes(text.encode("utf-8-sig"))


def test_variables_override_the_file(tmp_path, monkeypatch):
    write(tmp_path, '[server]\r\nport = 9000\r\n[routing]\r\nmodel = "always"\r\n')
    monkeypatch.setenv("APPLIANCE_SERVER_PORT", "9001")
    settings = load_site(tmp_path).settings
    assert (settings.server.port, settings.routing.model) == (9001, "always")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[server]\nprot = 1", "unknown setting 'server.prot'"),
        ("[server\n", "not valid TOML"),
        ('[bank]\ntimezone = "Marte"', "bank.timezone"),
    ],
)
def test_a_bad_setting_is_named_in_one_line(tmp_path, text, cause):
    write(tmp_path, text)
    with pytest.raises(ApplianceError, match=cause) as raised:
        load_site(tmp_path)
    assert "\n" not in str(raised.value)
