"""Draws the floor and the bodies, with the walls cut low as in an architect's section."""

import dataclasses
import itertools

import viser

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.frontends.viewer.scene.meshes import glb_model
from kachaka_isaac_sim.frontends.viewer.scene.nodes import WORLD, place
from kachaka_isaac_sim.frontends.viewer.scene.shadows import dim_unknown, shadow_of
from kachaka_isaac_sim.frontends.viewer.state import SceneState
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.body import Body, Joint, Kind, Part
from kachaka_isaac_sim.scene.models.bodies import robot_wheels
from kachaka_isaac_sim.scene.world import World

_BODIES = f"{WORLD}/bodies"

CUT_HEIGHT = 0.4  # m
_DOOR_CUT_HEIGHT = 0.38  # m: lower, as a door slides into its wall
_CAP = 0.012  # m
_CAP_MATERIAL = "metal"
_PLINTH = 0.08  # m of floor shown below the deepest drop


class Bodies:
    def __init__(self, scene: viser.SceneApi, config: Config) -> None:
        self._scene, self._config = scene, config
        self._world: World | None = None
        self._fixed: object = None  # what the model of all that is fixed was made from
        self._moving: dict[str, tuple[Body, viser.GlbHandle | None]] = {}
        self._numbers = itertools.count()

    def show(self, state: SceneState) -> None:
        if state.world is not self._world:
            self._build(state.world)
        for name, (_, node) in self._moving.items():
            if node:
                place(node, state.placements[name])

    def _build(self, world: World) -> None:
        """Only what has changed, as a sorting cell gets a new parcel each second."""
        self._world, ground = world, world.ground
        bodies = [body for body in world.bodies if not body.can_move]
        if (fixed := (ground.floor_plan, ground.drops, bodies)) != self._fixed:
            self._fixed = fixed
            self._build_fixed(world, bodies)
        before, self._moving = self._moving, {}
        for body in (body for body in world.bodies if body.can_move):
            if body.name in before and before[body.name][0] == body:
                self._moving[body.name] = before.pop(body.name)
            else:
                self._moving[body.name] = (
                    body,
                    self._add(str(next(self._numbers)), self._model(body)),
                )
        for _, node in before.values():
            if node:
                node.remove()

    def _build_fixed(self, world: World, bodies: list[Body]) -> None:
        fixed = [(body.pose, _raised(shown_parts(body), body.z)) for body in bodies]
        floor = (Pose(), shown_floor(world, self._config.drop.depth))
        if shadow := shadow_of(fixed, world.ground.floor):
            dim_unknown(shadow, world.ground.floor_plan)
        self._add("fixed", glb_model([floor, *fixed], shadow))

    def _model(self, body: Body) -> bytes | None:
        wheels = robot_wheels(self._config.body) if body.kind is Kind.ROBOT else []
        groups = [(Pose(), shown_parts(body) + wheels)]
        # A shadow is painted under the body's own frame, so that must stay level on the floor.
        is_aloft = (
            body.owner
            or body.kind in (Kind.PARCEL, Kind.CONVEYOR)
            or isinstance(body.motion, Joint)
        )
        return glb_model(groups, None if is_aloft else shadow_of(groups, None))

    def _add(self, name: str, model: bytes | None) -> viser.GlbHandle | None:
        return self._scene.add_glb(f"{_BODIES}/{name}", model) if model else None


def shown_parts(body: Body) -> list[Part]:
    parts = [part for part in body.parts if part.drawn]
    if body.kind is Kind.CEILING:
        return []
    if body.kind in (Kind.DOOR, Kind.LIFT):
        return _cut(parts, _DOOR_CUT_HEIGHT)
    if body.kind is Kind.WALL:
        low = _cut(parts, CUT_HEIGHT)
        tall = _cut([part for part in parts if part.top > CUT_HEIGHT], CUT_HEIGHT)
        return low + [_between(part, CUT_HEIGHT, CUT_HEIGHT + _CAP, _CAP_MATERIAL) for part in tall]
    if body.kind is Kind.FURNITURE and not any(part.collides for part in body.parts):
        return [part for part in parts if part.top <= CUT_HEIGHT]  # the rest hangs on a wall
    return parts


def shown_floor(world: World, drop_depth: float) -> list[Part]:
    bottom = -_PLINTH - (drop_depth if world.ground.drops else 0.0)
    return [
        _between(slab, bottom, slab.top, slab.material) for slab in world.floor_slabs(drop_depth)
    ]


def _raised(parts: list[Part], z: float) -> list[Part]:
    return [_between(p, p.bottom + z, p.top + z, p.material) for p in parts] if z else parts


def _cut(parts: list[Part], height: float) -> list[Part]:
    return [
        _between(part, part.bottom, min(part.top, height), part.material)
        for part in parts
        if part.bottom < height
    ]


def _between(part: Part, bottom: float, top: float, material: str) -> Part:
    size, centre = (*part.size[:2], top - bottom), (*part.centre[:2], (bottom + top) / 2)
    return dataclasses.replace(part, size=size, centre=centre, material=material)
