import pytest

from kachaka_isaac_sim.firmware.commands import model
from tests.rig import Rig

ON_CHARGER = (-2.78, 0, 0)


@pytest.mark.parametrize(
    ("make", "speed", "rate"), [(Rig, 0, 20), (Rig, 0.3, 40), (Rig.towing, 0.3, 60)]
)
def test_drain(make, speed, rate):
    rig = make(at=(-2, 0, 0))
    rig.drive(speed, 0, 1)
    level = rig.robot.battery.level
    rig.drive(speed, 0, 12)
    assert (level - rig.robot.battery.level) * 3600 / 12 == pytest.approx(rate, rel=0.03)
    assert rig.robot.battery.state.value.details.current == pytest.approx(-rate * 0.04, rel=0.03)


def test_charge_times():
    rig = Rig("battery.initial_level=0", at=ON_CHARGER)
    battery = rig.robot.battery

    def minutes_until(level):
        periods = 0
        while battery.level < level:
            battery.advance(rig.robot.truth, towing=False, on_charger=True)
            periods += 1
        return periods / 30 / 60

    assert minutes_until(80) == pytest.approx(48, rel=0.01)
    assert minutes_until(100) == pytest.approx(50, rel=0.01)


def test_it_charges_only_on_the_charger():
    rig = Rig("battery.initial_level=50", at=ON_CHARGER)
    rig.run(36)
    state = rig.robot.battery.state.value
    assert state.charging
    assert state.level == pytest.approx(51, abs=0.01)
    assert state.details == pytest.approx((25.46, 4.0, 2.04, 4.0, 25.0), abs=0.01)
    assert rig.do(model.DepartFromCharger()) is None
    assert not rig.robot.battery.state.value.charging


def test_an_empty_battery_stays_at_zero():
    rig = Rig("battery.initial_level=0.001")
    rig.run(2)
    assert rig.robot.battery.state.value.level == 0


def test_bridge_fields_only_leaves_out_the_details():
    assert Rig("battery.bridge_fields_only=true").robot.battery.state.value.details is None
