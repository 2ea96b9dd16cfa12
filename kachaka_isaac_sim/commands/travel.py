"""Going places, which includes getting off and onto the charger."""

from collections.abc import Callable, Sequence

from kachaka_isaac_sim.geometry import Pose, wrap_angle
from kachaka_isaac_sim.navigation import motion
from kachaka_isaac_sim.navigation.footprint import Footprint, robot_footprint
from kachaka_isaac_sim.navigation.navigator import Navigator, Task
from kachaka_isaac_sim.robot.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.robot.robot import Robot

_SIGHTING_WEIGHT = 0.15  # of each new sighting in the running mean
_CHARGER_TRIES = 2
_SAME_CHARGER = 0.24  # m: no two stand nearer


class Tracked:
    """The running mean of the sightings of something that stands still, in the local frame."""

    def __init__(self, robot: Robot, look: Callable[[], Pose | None], first: Pose) -> None:
        self._robot, self._look = robot, look
        self._pose = robot.localization.local_pose.compose(first)

    def __call__(self) -> Pose:
        if (seen := self._look()) is not None:
            new = self._robot.localization.local_pose.compose(seen).facing_like(self._pose.yaw)
            change = new.relative_to(self._pose)
            self._pose = self._pose.compose(Pose(*(_SIGHTING_WEIGHT * part for part in change)))
        return self._pose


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

    def leave_charger(self) -> Task[None]:
        if self._robot.battery.charging:
            yield from motion.drive_straight(
                self._robot, self._docking.departure, self._docking.speed
            )

    def dock_charger(self, docked: Pose) -> Task[None]:
        robot = self._robot
        yield from motion.stop(robot)
        for _ in range(_CHARGER_TRIES):
            if (
                robot.battery.charging
                and robot.localization.pose.distance_to(docked) < _SAME_CHARGER
            ):
                return
            yield from self.go_to(docked.ahead(self._docking.charger_approach))
            seen = robot.sighting.charger()
            if seen is None:
                raise RobotError(ErrorCode.CHARGER_DOCKING_FAILED, "it is not in sight")
            target = Tracked(robot, robot.sighting.charger, seen)
            yield from motion.drive_onto(robot, target, self._docking.speed)
        if not robot.battery.charging:
            raise RobotError(ErrorCode.CHARGER_DOCKING_FAILED)
