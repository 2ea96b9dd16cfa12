"""A walking person: a trunk, and four limbs that swing under it."""

import dataclasses
import math

from kachaka_isaac_sim.config.schema import PeopleConfig
from kachaka_isaac_sim.geometry import Pose, Pose3
from kachaka_isaac_sim.scene.body import Body, Kind, Patrol
from kachaka_isaac_sim.scene.models import bodies

LIMBS = ("left_thigh", "left_shin", "right_thigh", "right_shin")

_HIP_HEIGHT = 0.9  # m, of the reference person
_SWING = 0.4  # share of a stride for which a foot is off the floor


def walker_bodies(people: PeopleConfig, name: str, patrol: Patrol, outfit: int) -> list[Body]:
    """The trunk first. While the person stands, every limb's frame is the trunk's."""
    start, next_point = (Pose(*point) for point in patrol.points[:2])
    pose = start._replace(yaw=start.bearing_to(next_point))
    trunk, *limbs = bodies.person_parts(people, outfit)
    return [
        Body(name, Kind.PERSON, pose, trunk, motion=patrol),
        *(
            Body(f"{name}/{limb}", Kind.PERSON, pose, parts, owner=name)
            for limb, parts in zip(LIMBS, limbs, strict=True)
        ),
    ]


@dataclasses.dataclass
class Gait:
    people: PeopleConfig

    def limbs(self, pose: Pose, walked: float, effort: float, floor: float = 0.0) -> list[Pose3]:
        """In the order of `LIMBS`, after `walked` metres. With no `effort` the person stands."""
        scale = bodies.person_scale(self.people)
        stride, lift = self.people.stride * scale, self.people.foot_lift * scale
        (x, y, yaw), stances = pose, []
        cos, sin, half_cos, half_sin = (
            math.cos(yaw),
            math.sin(yaw),
            math.cos(yaw / 2),
            math.sin(yaw / 2),
        )
        for lead in (0.0, 0.5):
            ahead, up = _foot((walked / stride + lead) % 1.0)
            for pivot, along, z, swing in _leg(effort * stride * ahead, effort * lift * up, scale):
                along, z = along + pivot * math.sin(swing), z - pivot * math.cos(swing) + floor
                level, tilt = math.cos(swing / 2), math.sin(swing / 2)
                turn = tilt * half_sin, -tilt * half_cos, level * half_sin, level * half_cos
                stances.append(Pose3((x + along * cos, y + along * sin, z), turn))
        return stances


def _foot(phase: float) -> tuple[float, float]:
    """How far it is ahead of the hip, in strides, and its share of the full lift."""
    reach = (1 - _SWING) / 2
    if phase >= _SWING:  # planted, so it falls back as fast as the body goes on
        return reach - (phase - _SWING), 0.0
    swing = math.pi * phase / _SWING
    return -reach * math.cos(swing), math.sin(swing)


def _leg(ahead: float, up: float, scale: float) -> list[tuple[float, float, float, float]]:
    """The thigh and the shin that put the sole at a place, with the knee bent forward.

    Each is the height of its joint when standing, where that has moved to, and its angle.
    """
    hip, knee = _HIP_HEIGHT * scale, bodies.KNEE_HEIGHT * scale
    thigh, shin, down = hip - knee, knee, hip - up
    span = math.hypot(ahead, down)
    lean, reached = math.atan2(ahead, down), min(span, hip)
    thigh_angle = lean + _angle_between(thigh, reached, opposite=shin)
    shin_angle = lean - _angle_between(shin, reached, opposite=thigh)
    # A leg that falls short of the floor slides out of the hip, as a real pelvis would dip.
    top = (span - reached) * math.sin(lean), hip - (span - reached) * math.cos(lean)
    bend = top[0] + thigh * math.sin(thigh_angle), top[1] - thigh * math.cos(thigh_angle)
    return [(hip, *top, thigh_angle), (knee, *bend, shin_angle)]


def _angle_between(one: float, other: float, opposite: float) -> float:
    return math.acos(min((one**2 + other**2 - opposite**2) / (2 * one * other), 1.0))
