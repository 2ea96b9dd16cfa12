"""Draws the world's floor and bodies, and moves those that move."""

import viser

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.viewer.moment import Moment
from kachaka_isaac_sim.viewer.scene.cutaway import shown_floor, shown_parts
from kachaka_isaac_sim.viewer.scene.meshes import glb_model
from kachaka_isaac_sim.viewer.scene.nodes import WORLD, place
from kachaka_isaac_sim.viewer.scene.shadows import dim_unknown, shadow_of
from kachaka_isaac_sim.world.bodies import robot_wheels
from kachaka_isaac_sim.world.parts import Body, Kind
from kachaka_isaac_sim.world.world import World

_BODIES = f"{WORLD}/bodies"


class Bodies:
    def __init__(self, scene: viser.SceneApi, config: Config) -> None:
        self._scene, self._config = scene, config
        self._world: World | None = None
        self._moving: dict[str, viser.GlbHandle] = {}

    def show(self, moment: Moment) -> None:
        if moment.world is not self._world:
            self._build(moment.world)
        for name, node in self._moving.items():
            place(node, moment.placements[name])

    def _build(self, world: World) -> None:
        self._scene.remove_by_name(_BODIES)
        self._world, self._moving = world, {}
        fixed = [(body.pose, shown_parts(body)) for body in world.bodies if not body.can_move]
        floor = (Pose(), shown_floor(world, self._config.drop.depth))
        if shadow := shadow_of(fixed, world.floor):
            dim_unknown(shadow, world.floor_plan)
        self._add("fixed", glb_model([floor, *fixed], shadow))
        for number, body in enumerate(world.bodies):
            if body.can_move and (node := self._add(str(number), self._model(body))):
                self._moving[body.name] = node

    def _model(self, body: Body) -> bytes | None:
        wheels = robot_wheels(self._config.body) if body.kind is Kind.ROBOT else []
        groups = [(Pose(), shown_parts(body) + wheels)]
        return glb_model(groups, None if body.owner else shadow_of(groups, None))

    def _add(self, name: str, model: bytes | None) -> viser.GlbHandle | None:
        return self._scene.add_glb(f"{_BODIES}/{name}", model) if model else None
