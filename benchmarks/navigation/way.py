"""Whether a command has a way, for the true footprint with 5 cm to spare.

It reads the world's exact geometry, and shares no code with the planner. People, doors and other
robots are ignored.
"""

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from benchmarks.navigation.lattice import SPARE, Lattice, Obstacle
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose, Rect, wrap_angle
from kachaka_isaac_sim.scene.body import Body, Kind, Part
from kachaka_isaac_sim.scene.models.bodies import robot_outline, shelf_legs, shelf_outline
from kachaka_isaac_sim.scene.site import Location, LocationType
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.simulation import Simulation

_LOWEST = 0.005  # m: anything lower is floor
_LANE = 0.30  # m wide, for a straight drive
_EXIT_AHEAD, _EXIT_BEHIND = 0.36, 0.44  # m out of a shelf
_THERE, _THERE_ANGLE = 0.01, 0.02  # m and rad within which no motion is needed


class State(NamedTuple):
    """What is truly so of one robot and the shelves."""

    pose: Pose
    shelves: Mapping[str, Pose]
    carried: str = ""
    charging: bool = False

    @classmethod
    def of(cls, simulation: Simulation, robot: int = 0) -> "State":
        hardware, bodies = simulation.robots[robot].hardware, simulation.world.bodies_of(Kind.SHELF)
        shelves = {body.name: simulation.engine.pose_of(body.name) for body in bodies}
        return cls(hardware.truth.pose, shelves, hardware.shelf.value, hardware.charging)


class WayCheck:
    """Each step of a command yields every state that it can end in."""

    def __init__(self, world: World, config: Config) -> None:
        self._config, self._site, self._floor = config, world.ground.site, world.ground.floor
        self._locations = {location.id: location for location in self._site.locations}
        self._fixed = [
            _obstacle(body, part)
            for body in world.bodies_of(Kind.WALL, Kind.FURNITURE, Kind.CHARGER)
            for part in body.solids
            if body.z + part.top > _LOWEST and body.z + part.bottom < config.shelf.height
        ]
        longest = max(self._fixed, key=lambda each: max(each.half_x, each.half_y))
        self._yaw = longest.pose.yaw
        self._fixed += [Obstacle.of(drop, Pose()) for drop in world.ground.drops]

    def has_way(self, state: State, command: model.Command) -> bool:
        return next(self._run(state, command), None) is not None

    def reaches(self, state: State, goal: Pose) -> bool:
        """With the goal's own yaw, and towing if a shelf is carried."""
        return next(self._go(state, goal), None) is not None

    def _run(self, state: State, command: model.Command) -> Iterator[State]:
        match command:
            case model.MoveToPose(x, y, yaw):
                return self._go(state, Pose(x, y, yaw))
            case model.MoveToLocation(location_id):
                location = self._locations[location_id]
                if location.type is LocationType.CHARGER:
                    return self._charge(state, location)
                return self._go(state, location.pose)
            case model.MoveShelf(shelf, location_id, undock):
                return self._move_shelf(state, shelf, self._locations[location_id], undock)
            case model.ReturnShelf(shelf):
                return self._return_shelf(state, shelf or state.carried)
            case model.UndockShelf():
                return self._undock(state)
            case model.ReturnHome():
                return self._charge(state, self._site.charger)
        raise ValueError(f"there is no check for {command}")

    def _go(self, state: State, goal: Pose) -> Iterator[State]:
        start, config = state.pose, self._config
        if state.charging:
            if not self._lane_is_free(state, config.docking.departure):
                return
            start = start.ahead(config.docking.departure)
        footprint = [robot_outline(config.body)]
        if state.carried:
            footprint.append(shelf_outline(config.shelf))
        is_there = (
            start.distance_to(goal) < _THERE
            and abs(wrap_angle(start.yaw - goal.yaw)) < _THERE_ANGLE
        )
        if is_there or self._lattice(state, footprint, bool(state.carried)).connects(start, goal):
            yield state._replace(pose=goal, charging=False)

    def _charge(self, state: State, charger: Location) -> Iterator[State]:
        if state.charging and state.pose.distance_to(charger.pose) < SPARE:
            yield state
            return
        usual = self._config.docking.charger_approach
        for alone, approach in itertools.product(self._put_away(state), (usual, usual / 2)):
            for before in self._go(alone, charger.pose.ahead(approach)):
                # A shelf may have been left in between. The tail ends too near the charger to test.
                if self._lane_is_free(alone._replace(pose=charger.pose), approach - SPARE):
                    yield before._replace(pose=charger.pose, charging=True)

    def _put_away(self, state: State) -> Iterator[State]:
        return self._return_shelf(state, state.carried) if state.carried else iter([state])

    def _return_shelf(self, state: State, shelf_id: str) -> Iterator[State]:
        for shelf in self._site.shelves:
            if shelf.id == shelf_id:
                yield from self._move_shelf(state, shelf_id, self._locations[shelf.home_id], True)

    def _move_shelf(self, state: State, shelf: str, to: Location, undock: bool) -> Iterator[State]:
        if to.type is LocationType.CHARGER:
            return
        goals = [to.pose, to.pose.flipped()] if to.type is LocationType.SHELF_HOME else [to.pose]
        for towing in self._fetch(state, shelf):
            for goal in goals:
                ends = [towing._replace(pose=goal, charging=False)]
                if undock:
                    ends = list(self._undock(ends[0]))
                if ends and self.reaches(towing, goal):
                    yield from ends

    def _fetch(self, state: State, shelf: str) -> Iterator[State]:
        if state.carried == shelf:
            yield state
            return
        for alone in self._put_away(state):
            for pose in (alone.shelves[shelf], alone.shelves[shelf].flipped()):
                for under in self._go(alone, pose):
                    yield under._replace(carried=shelf)

    def _undock(self, state: State) -> Iterator[State]:
        if not state.carried:
            return
        left = State(state.pose, {**state.shelves, state.carried: state.pose})
        either_way = self._config.docking.exit_either_way
        for distance in (_EXIT_AHEAD, -_EXIT_BEHIND) if either_way else (_EXIT_AHEAD,):
            if self._lane_is_free(left, distance):
                yield left._replace(pose=state.pose.ahead(distance))

    def _lane_is_free(self, state: State, distance: float) -> bool:
        """For a robot alone that drives straight: forward, or back if `distance` is negative."""
        body = self._config.body
        end = distance + (body.front + SPARE if distance > 0 else body.rear - SPARE)
        lane = Rect(min(end, 0.0), -_LANE / 2, max(end, 0.0), _LANE / 2)
        return self._lattice(state, [lane], towing=False).clearance(state.pose) > 0

    def _lattice(self, state: State, footprint: list[Rect], towing: bool) -> Lattice:
        shelf = self._config.shelf
        parked = [
            Obstacle.of(rect, pose)
            for name, pose in state.shelves.items()
            if name != state.carried
            for rect in ([shelf_outline(shelf)] if towing else shelf_legs(shelf))
        ]
        yaw = math.remainder(self._yaw, math.pi / 2)
        return Lattice([*self._fixed, *parked], footprint, self._floor, yaw)


def _obstacle(body: Body, part: Part) -> Obstacle:
    """The shape of `part_outline`, but a round part stays exactly round."""
    pose = body.pose.compose(Pose(*part.centre[:2], part.rpy[2]))
    if part.shape == "box":
        return Obstacle(pose, part.size[0] / 2, part.size[1] / 2)
    return Obstacle(pose, 0.0, 0.0, part.size[0] / 2)
