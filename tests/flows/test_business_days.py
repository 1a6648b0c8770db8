from datetime import date

import pytest

from appliance.errors import ApplianceError
from appliance.flows.business_days import load_calendar


@pytest.mark.parametrize(
    ("start", "days", "due"),
    [
        (date(2027, 1, 8), 1, date(2027, 1, 11)),
        (date(2027, 3, 24), 1, date(2027, 3, 29)),
        (date(2026, 12, 31), 2, date(2027, 1, 5)),
        (date(2027, 1, 8), 0, date(2027, 1, 8)),
        (date(2027, 1, 9), 0, date(2027, 1, 11)),
        (date(2027, 12, 30), 2, None),
    ],
)
def test_weekends_and_holidays_are_not_counted(context, start, days, due):
    assert context.calendar.after(start, days) == due


def test_a_site_adds_and_replaces_years(tmp_path):
    (tmp_path / "calendar.toml").write_text("[holidays]\n2027 = []\n2028 = [2028-01-03]")
    calendar = load_calendar(tmp_path)
    assert calendar.after(date(2027, 3, 24), 1) == date(2027, 3, 25)
    assert calendar.after(date(2027, 12, 31), 1) == date(2028, 1, 4)


def test_a_day_under_the_wrong_year_is_refused(tmp_path):
    (tmp_path / "calendar.toml").write_text("[holidays]\n2028 = [2027-01-01]")
    with pytest.raises(ApplianceError, match="2027-01-01 is listed under 2028"):
        load_calendar(tmp_path)
