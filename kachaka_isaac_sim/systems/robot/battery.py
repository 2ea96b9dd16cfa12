"""The battery: its drain and its charge curve."""

from typing import NamedTuple

import numpy as np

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
        self._curve = np.array(config.battery.voltage_curve).T
        self.level = config.battery.initial_level
        self.charging = False
        self.used_energy = 0.0  # Wh, over the whole run
        self._rate = 0.0  # %/h
        self._report_due = 0
        self.state = Feed(self._reading())

    def advance(self, truth: ChassisState, towing: bool, on_charger: bool) -> None:
        self._rate = self._charge_rate() if on_charger else -self._drain_rate(truth, towing)
        self.used_energy -= (
            min(self._rate, 0.0) / 100 * self._watt_hours * self._clock.period / _HOUR
        )
        self.level = min(max(self.level + self._rate * self._clock.period / _HOUR, 0.0), 100.0)
        if on_charger != self.charging or self._clock.tick >= self._report_due:
            self.report(on_charger)

    def report(self, on_charger: bool) -> None:
        self.charging = on_charger
        self._report_due = self._clock.deadline(_REPORT_PERIOD)
        self.state.publish(self._reading())

    def set_level(self, level: float) -> None:
        self.level = level
        self.report(self.charging)

    def reset(self) -> None:
        self.level, self._rate = self._config.initial_level, 0.0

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

    def _reading(self) -> BatteryState:
        battery = self._config
        details = BatteryDetails(
            voltage=float(np.interp(self.level, self._curve[0], self._curve[1])),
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
