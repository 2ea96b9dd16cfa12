"""How far a real robot's pose on its map is from the pose by which it keeps clear of things."""

import cmath
import math

from kachaka_isaac_sim.config.sensors import LocalizationConfig
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.noise import Noise

_CRUISING = 0.4  # m/s; at less, the localiser keeps up and needs no correction
_WEAR = 1.0  # 1/m of cruising: how fast the rest fades


class PoseError:
    """Vectors are complex numbers, in metres. The error has three parts.

    The bias is fixed to the robot's body, so a turn on the spot swings it round. Each trip
    brings a new one. The rest is fixed to the map: it cancels the bias wherever the robot is sure
    of its place, and driving wears it away. A correction is a leap that soon fades.
    """

    def __init__(self, config: LocalizationConfig, noise: Noise, period: float) -> None:
        self._config, self._period = config, period
        self._biases, self._leaps = noise.stream("pose bias"), noise.stream("pose corrections")
        self._bias = self._rest = self._leap = 0j
        self._leap_left = 0.0  # share of it
        self._trip: tuple[Pose, complex] | None = None  # its end, and the bias there
        self._to_go = 0.0  # m: the nearest that it has come to that end

    @property
    def exists(self) -> bool:
        return bool(self._config.stopping_error[1] or self._config.correction[1])

    @property
    def is_steady(self) -> bool:
        return not self._leap_left

    def draw_bias(self) -> complex:
        draw = self._biases.generator.uniform
        return cmath.rect(draw(*self._config.stopping_error), draw(0.0, math.tau))

    def added_to(self, pose: Pose) -> Pose:
        return _shifted(pose, self._steady(pose.yaw) + self._leap * self._leap_left)

    def removed_from(self, pose: Pose) -> Pose:
        return _shifted(pose, -self._steady(pose.yaw) - self._leap * self._leap_left)

    def vanish(self, yaw: float) -> None:
        """The robot is sure of its place."""
        self._rest = -self._bias * cmath.rect(1.0, yaw)
        self._leap_left, self._trip = 0.0, None

    def start_afresh(self, yaw: float) -> None:
        self._bias = self.draw_bias()
        self.vanish(yaw)

    def set_out(self, start: Pose, end: Pose, bias: complex) -> None:
        """On the way, the error turns bit by bit into `bias` alone."""
        self._trip, self._to_go = (end, bias), start.distance_to(end)

    def end_trip(self, bias: complex | None = None) -> None:
        """With the `bias` by which it has missed its goal, if it has arrived."""
        self._trip = None
        if bias is not None:
            self._bias, self._rest = bias, 0j

    def advance(self, pose: Pose, speed: float) -> None:
        """Call after each control period."""
        config = self._config
        if self._trip and (to_go := pose.distance_to(self._trip[0])) < self._to_go:
            share, self._to_go = 1 - to_go / self._to_go, to_go
            self._bias += share * (self._trip[1] - self._bias)
            self._rest -= share * self._rest
        if abs(speed) > _CRUISING:
            self._rest *= 1 - _WEAR * abs(speed) * self._period
        if self._leap_left:
            self._leap_left = max(self._leap_left - self._period / config.correction_time, 0.0)
        elif abs(speed) > _CRUISING:
            draw = self._leaps.generator.uniform
            if draw(0.0, config.correction_distance) < abs(speed) * self._period:
                self._leap = cmath.rect(draw(*config.correction), draw(0.0, math.tau))
                self._leap_left = 1.0

    def _steady(self, yaw: float) -> complex:
        return self._bias * cmath.rect(1.0, yaw) + self._rest


def missed_by(goal: Pose, bias: complex) -> Pose:
    """Where a robot with that bias stands when it believes itself to be at `goal`."""
    return goal.compose(Pose(-bias.real, -bias.imag))


def _shifted(pose: Pose, by: complex) -> Pose:
    return Pose(pose.x + by.real, pose.y + by.imag, pose.yaw)
