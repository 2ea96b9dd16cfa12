"""The battery drains and charges."""

import pytest
from kachaka_api import pb2

from tests.driver import ON_CHARGER


@pytest.mark.parametrize(
    ("towing", "speed", "rate"), [(False, 0, 20), (False, 0.3, 40), (True, 0.3, 60)]
)
def test_drain(simulate, towing, speed, rate):
    sim = simulate(towing=towing, spawn=(-2, 0, 0))
    sim.drive(speed, 0, 1)
    level = sim.state()["battery"]
    sim.drive(speed, 0, 12)
    assert (level - sim.state()["battery"]) * 3600 / 12 == pytest.approx(rate, rel=0.03)


def test_it_charges_only_on_the_charger(simulate):
    sim = simulate("battery.initial_level=50", spawn=ON_CHARGER)
    sim.step(36)
    level, status = sim.client.get_battery_info()
    assert status == pb2.POWER_SUPPLY_STATUS_CHARGING
    assert level == pytest.approx(51, abs=0.01)
    assert sim.do("depart_from_charger") is None
    assert sim.client.get_battery_info()[1] == pb2.POWER_SUPPLY_STATUS_DISCHARGING


def test_an_empty_battery_stays_at_zero(simulate):
    sim = simulate("battery.initial_level=0.001")
    sim.step(2)
    assert sim.client.get_battery_info()[0] == 0
