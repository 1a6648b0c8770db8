"""The rate limit."""

import pytest

from appliance.access.credentials import ThrottledError
from appliance.access.principal import Principal
from appliance.access.rates import Rates
from appliance.settings.access import AccessSettings


def test_each_person_has_an_allowance_that_refills():
    clock = [0.0]
    rates = Rates(AccessSettings(requests_per_minute=2), lambda: clock[0])
    ana = Principal("user:ana", "ana")
    rates.spend(ana)
    rates.spend(ana)
    with pytest.raises(ThrottledError) as refusal:
        rates.spend(ana)
    assert refusal.value.seconds == 30
    rates.spend(Principal("user:luis", "luis"))
    clock[0] = 30
    rates.spend(ana)
    with pytest.raises(ThrottledError):
        rates.spend(ana)


def test_a_gateway_may_send_thousands_at_once_but_gains_nothing_by_changing_user_id():
    rates = Rates(AccessSettings(), lambda: 0.0)
    for number in range(12_000):
        rates.spend(Principal("token:1", f"u{number}"))
    with pytest.raises(ThrottledError):
        rates.spend(Principal("token:1", "another"))
