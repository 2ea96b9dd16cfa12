"""The battery: its drain and its charge curve."""

from itertools import pairwise
from typing import NamedTuple

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.physics.engine import ChassisState

_REPORT_PERIOD = 1.0  # s
_HOUR = 3600.0  # s


class BatteryDetails(NamedTuple):
    voltage: float  # V
    current: float  # A, negative while discharging
    charge: float  # Ah
    capacity: float  # Ah
    temperature: float  # °C


class BatteryState(NamedTuple):
    time: float
    level: float  # %
    charging: bool
    details: BatteryDetails | None  # None under `battery.bridge_fields_only`


class Battery:
    def __init__(self, config: Config, clock: Clock) -> None:
        self._config, self._clock = config.battery, clock
        self._wheel_radius = config.body.wheel_radius
        self._watt_hours = config.battery.capacity * config.battery.nominal_voltage
        self._hours = clock.period / _HOUR  # in a tick
        self._level = config.battery.initial_level
        self._rest_began: int | None = None  # the tick since which `advance` was left out
        self.charging = False
        self.used_energy = 0.0  # Wh, over the whole run
        self._rate = 0.0  # %/h
        self._report_due = 0
        self.state = Feed(self._reading())

    @property
    def level(self) -> float:
        """In percent."""
        if self._rest_began is None:
            return self._level
        return self._level_after(self._clock.tick - self._rest_began)

    def advance(self, truth: ChassisState, towing: bool, on_charger: bool) -> None:
        self._rate = self._charge_rate() if on_charger else -self._drain_rate(truth, towing)
        self._pass(1)
        if on_charger != self.charging or self._clock.tick >= self._report_due:
            self.report(on_charger)

    def rest(self) -> None:
        """Call a few times a second in place of `advance`, while the robot stands."""
        self.end_rest()
        if self.charging:
            self._rate = self._charge_rate()
        if self._clock.tick >= self._report_due:
            self.report(self.charging)
        self._rest_began = self._clock.tick

    def end_rest(self) -> None:
        if self._rest_began is not None:
            self._pass(self._clock.tick - self._rest_began)
            self._rest_began = None

    def report(self, on_charger: bool) -> None:
        self.charging = on_charger
        self._report_due = self._clock.deadline(_REPORT_PERIOD)
        self.state.publish(self._reading())

    def set_level(self, level: float) -> None:
        self._level = level
        self.report(self.charging)

    def reset(self) -> None:
        self._level, self._rate = self._config.initial_level, 0.0

    def _level_after(self, ticks: int) -> float:
        level = self._level + self._rate * ticks * self._hours
        return 0.0 if level < 0 else 100.0 if level > 100 else level

    def _pass(self, ticks: int) -> None:
        if self._rate < 0:
            self.used_energy -= self._rate / 100 * self._watt_hours * ticks * self._hours
        self._level = self._level_after(ticks)

    def _charge_rate(self) -> float:
        battery = self._config
        if self.level >= 100:
            return 0.0
        left = min((100 - self.level) / (100 - battery.constant_voltage_from), 1.0)
        return battery.cutoff_rate + (battery.charge_rate - battery.cutoff_rate) * left

    def _drain_rate(self, truth: ChassisState, towing: bool) -> float:
        battery = self._config
        (left, right), (left_torque, right_torque) = truth.wheel_speeds, truth.wheel_torques
        speed = (abs(left) + abs(right)) / 2 * self._wheel_radius
        rolling = speed * (battery.rolling_power + (battery.towing_power if towing else 0.0))
        work = max(left * left_torque, 0.0) + max(right * right_torque, 0.0)  # braking wins none
        watts = battery.idle_power + rolling + work / battery.motor_efficiency
        return 100 * watts / self._watt_hours

    def _voltage(self) -> float:
        """Not by `np.interp`, which would starve the other threads at rest: see `sim.runner`."""
        curve = self._config.voltage_curve
        level = max(self.level, curve[0][0])
        for (low, low_volts), (high, high_volts) in pairwise(curve):
            if level < high:
                return (high_volts - low_volts) / (high - low) * (level - low) + low_volts
        return curve[-1][1]

    def _reading(self) -> BatteryState:
        battery = self._config
        details = BatteryDetails(
            voltage=self._voltage(),
            current=battery.capacity * self._rate / 100,
            charge=battery.capacity * self.level / 100,
            capacity=battery.capacity,
            temperature=battery.temperature,
        )
        return BatteryState(
            self._clock.time,
            self.level,
            self.charging,
            None if battery.bridge_fields_only else details,
        )
