"""Hours of charging, and the figures that only ROS carries."""

import pytest

from tests.rig import Rig

ON_CHARGER = (-2.78, 0, 0)


def test_charge_times():
    rig = Rig("battery.initial_level=0", at=ON_CHARGER)
    battery = rig.hardware.battery

    def minutes_until(level):
        periods = 0
        while battery.level < level:
            battery.advance(rig.hardware.truth, towing=False, on_charger=True)
            periods += 1
        return periods / 30 / 60

    assert minutes_until(80) == pytest.approx(48, rel=0.01)
    assert minutes_until(100) == pytest.approx(50, rel=0.01)


def details(rig):
    return rig.hardware.battery.state.value.details


@pytest.mark.parametrize(
    ("make", "speed", "current"), [(Rig, 0, -0.8), (Rig, 0.3, -1.6), (Rig.towing, 0.3, -2.4)]
)
def test_the_current_follows_the_drain(make, speed, current):
    rig = make(at=(-2, 0, 0))
    rig.drive(speed, 0, 3)
    assert details(rig).current == pytest.approx(current, rel=0.03)


def test_the_details_while_charging():
    rig = Rig("battery.initial_level=50", at=ON_CHARGER)
    rig.run(36)
    assert details(rig) == pytest.approx((25.46, 4.0, 2.04, 4.0, 25.0), abs=0.01)


@pytest.mark.parametrize(("level", "volts"), [(5, 22), (20, 22), (35, 23.5), (70, 27), (95, 28)])
def test_the_voltage_follows_its_curve_and_is_level_beyond_it(level, volts):
    rig = Rig(f"battery.initial_level={level}", "battery.voltage_curve=[[20,22],[50,25],[80,28]]")
    assert details(rig).voltage == pytest.approx(volts)


def test_bridge_fields_only_leaves_out_the_details():
    assert details(Rig("battery.bridge_fields_only=true")) is None
    assert details(Rig(profile="measured", at=ON_CHARGER)) is None
