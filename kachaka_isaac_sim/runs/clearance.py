"""How near each robot of a run came to anything that it did not mean to touch."""

import math

import shapely

from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.navigation.footprint import robot_footprint
from kachaka_isaac_sim.simulation.simulation import Simulation
from kachaka_isaac_sim.world.outlines import part_outline
from kachaka_isaac_sim.world.parts import Body, Kind
from kachaka_isaac_sim.world.world import World

_EVERY = 3  # control periods
_NEAR = 2.0  # m between centres, beyond which a moving body is not measured
_DOCKED_WITH = (Kind.SHELF, Kind.CHARGER)


class ClearanceGauge:
    """From the outline of the robot and its shelf to the shadow of what is as low as they are."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, config = simulation, simulation.config
        self._outlines = {
            towing: robot_footprint(config, towing).polygon for towing in (False, True)
        }
        self._heights = {False: config.body.height, True: config.shelf.height}
        self._world: World | None = None
        self.least = [math.inf] * len(simulation.robots)  # m
        self._measure(None)
        simulation.advanced.listen(self._measure)

    def _measure(self, _: None) -> None:
        simulation = self._simulation
        if simulation.clock.tick % _EVERY:
            return
        if (world := simulation.engine.world) is not self._world:
            self._survey(world)
        placed = simulation.placements()
        moving = [(body, Pose(*placed[body.whole][:3])) for body in self._moving]
        for index, firmware in enumerate(simulation.robots):
            robot, towing = firmware.robot, firmware.robot.coupling.towing
            pose = robot.truth.pose
            outline = shapely.polygons(pose.points_to_parent(self._outlines[towing]))
            near = [
                shadow
                for body, at in moving
                if body.name != robot.name and at.distance_to(pose) < _NEAR
                for shadow in self._shadows(body, at, towing)
            ]
            fixed = self._fixed[towing].query_nearest(outline, return_distance=True)[1]
            self.least[index] = float(
                min(self.least[index], *fixed, *outline.distance(near), math.inf)
            )

    def _survey(self, world: World) -> None:
        bodies = [body for body in world.bodies if body.kind not in _DOCKED_WITH]
        self._world, self._moving = world, [body for body in bodies if body.can_move]
        fixed = [body for body in bodies if not body.can_move]
        self._fixed = {
            towing: shapely.STRtree(
                [s for body in fixed for s in self._shadows(body, body.pose, towing)]
            )
            for towing in (False, True)
        }

    def _shadows(self, body: Body, pose: Pose, towing: bool) -> list[shapely.Polygon]:
        low = (part for part in body.parts if part.collides and part.bottom < self._heights[towing])
        return [part_outline(part, pose) for part in low]
