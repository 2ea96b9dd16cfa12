"""Going places, which includes getting off and onto the charger."""

import math
from collections.abc import Callable, Sequence

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.base import Robot
from kachaka_isaac_sim.firmware.legs import Dock, Straight
from kachaka_isaac_sim.firmware.navigation import moves
from kachaka_isaac_sim.firmware.navigation.footprint import Footprint, robot_footprint
from kachaka_isaac_sim.firmware.navigation.navigator import Navigator, Task
from kachaka_isaac_sim.geometry import Pose, wrap_angle

_SIGHTING_WEIGHT = 0.15  # of each new sighting in the running mean
_CHARGER_TRIES = 2
_SAME_CHARGER = 0.24  # m: no two stand nearer


class Tracked:
    """The running mean of the sightings of something that stands still, in the local frame."""

    def __init__(self, robot: Robot, look: Callable[[], Pose | None], first: Pose) -> None:
        self._robot, self._look = robot, look
        self.pose = robot.localization.local_pose.compose(first)

    def __call__(self) -> Pose:
        if (seen := self._look()) is not None:
            new = self._robot.localization.local_pose.compose(seen).facing_like(self.pose.yaw)
            change = new.relative_to(self.pose)
            self.pose = self.pose.compose(Pose(*(_SIGHTING_WEIGHT * part for part in change)))
        return self.pose


class Travel:
    def __init__(self, robot: Robot, navigator: Navigator) -> None:
        self._robot, self._navigator, self._docking = robot, navigator, robot.config.docking
        self._footprints = {flag: robot_footprint(robot.config, flag) for flag in (False, True)}

    @property
    def footprint(self) -> Footprint:
        return self._footprints[self._robot.coupling.towing]

    def go_to(self, goal: Pose) -> Task[None]:
        yield from self.leave_charger()
        yield from self._navigator.go_to(goal, self.footprint, self._robot.drive.top_speed)

    def go_to_any(self, goals: Sequence[Pose]) -> Task[None]:
        """Go to the first of `goals` that can be reached."""
        for goal in goals[:-1]:
            try:
                return (yield from self.go_to(goal))
            except RobotError as error:
                if error.code is not ErrorCode.UNREACHABLE:
                    raise
        return (yield from self.go_to(goals[-1]))

    def is_charger_pose(self, pose: Pose) -> bool:
        contact = self._robot.config.charger
        return any(
            pose.distance_to(charger.pose) <= contact.contact_distance
            and abs(wrap_angle(pose.yaw - charger.pose.yaw)) <= contact.contact_angle
            for charger in self._robot.memory.chargers
        )

    def is_docked_at(self, charger: Pose) -> bool:
        robot = self._robot
        return (
            robot.battery.charging and robot.localization.pose.distance_to(charger) < _SAME_CHARGER
        )

    def has_room_to_spin(self) -> bool:
        robot = self._robot
        needed = self.footprint.radius + robot.config.navigation.margin
        behind = robot.surroundings.points(robot.localization.local_pose)
        around = (*robot.lidar.scan.value.points, *behind)
        return not robot.battery.charging and all(math.hypot(x, y) >= needed for x, y in around)

    def departure(self) -> list[Straight]:
        """The way off the charger, if the robot is on one."""
        return [
            Straight(self._docking.departure, self._docking.speed)
        ] * self._robot.battery.charging

    def leave_charger(self) -> Task[None]:
        for leg in self.departure():
            self._robot.announce(leg)
            yield from moves.drive_straight(self._robot, leg.distance, leg.speed)

    def dock_charger(self, docked: Pose) -> Task[None]:
        robot = self._robot
        yield from moves.stop(robot)
        for _ in range(_CHARGER_TRIES):
            if self.is_docked_at(docked):
                return
            yield from self.go_to(docked.ahead(self._docking.charger_approach))
            seen = robot.sighting.charger()
            if seen is None:
                raise RobotError(ErrorCode.CHARGER_DOCKING_FAILED, "it is not in sight")
            robot.announce(Dock(seen))
            target = Tracked(robot, robot.sighting.charger, seen)
            yield from moves.drive_onto(robot, target, self._docking.speed)
        if not robot.battery.charging:
            raise RobotError(ErrorCode.CHARGER_DOCKING_FAILED)
