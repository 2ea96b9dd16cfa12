"""Builds the model that is drawn. It is never stepped, so looking cannot change a run."""

import collections
import functools
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.engines.mujoco.geoms import placement, shape_of
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.world.bodies import robot_pin, robot_wheels
from kachaka_isaac_sim.world.materials import MATERIALS
from kachaka_isaac_sim.world.parts import Kind, Part, box
from kachaka_isaac_sim.world.textures import Texture
from kachaka_isaac_sim.world.world import World

_AMBIENT = 0.62
_LIGHTS = (  # direction, strength
    ((0.45, 0.3, -0.85), 0.34),
    ((-0.6, -0.45, -0.3), 0.26),
    ((0.5, 0.2, 0.85), 0.3),  # what the floor throws back at the ceiling
)

# A box's faces, each as its outward normal and its texture's rightward and upward axes.
_FACES = np.array(
    [
        [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
        [(-1, 0, 0), (0, -1, 0), (0, 0, 1)],
        [(0, 1, 0), (-1, 0, 0), (0, 0, 1)],
        [(0, -1, 0), (1, 0, 0), (0, 0, 1)],
        [(0, 0, 1), (1, 0, 0), (0, 1, 0)],
        [(0, 0, -1), (1, 0, 0), (0, -1, 0)],
    ]
)
_SIGNS = np.array([(1, -1, -1), (1, 1, -1), (1, 1, 1), (1, -1, 1)])  # of a face's four corners
_CORNERS = np.einsum("ca,fax->fcx", _SIGNS, _FACES)
_TRIANGLES = np.array([0, 1, 2, 0, 2, 3])


def build_visual_model(world: World, config: Config, width: int, height: int) -> Any:
    """Body `i + 1` of the model is `world.bodies[i]`. Robots and shelves are mocap bodies."""
    spec = mujoco.MjSpec()
    visual = spec.visual
    visual.global_.offwidth, visual.global_.offheight = width, height
    # A software renderer pays for each of these.
    visual.quality.offsamples = visual.quality.shadowsize = 0
    visual.quality.numslices, visual.quality.numstacks = 14, 8
    visual.headlight.ambient = [_AMBIENT] * 3
    visual.headlight.diffuse = visual.headlight.specular = [0.0] * 3
    for direction, strength in _LIGHTS:
        spec.worldbody.add_light(
            type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
            dir=direction,
            diffuse=[strength] * 3,
            specular=[0.0] * 3,
            castshadow=False,
        )

    depth = config.drop.depth
    floor = [box(tile, -depth, 0.0, "floor") for tile in world.floor_tiles()]
    floor += [box(drop, -depth - 0.01, -depth, "pit") for drop in world.drops]
    _add_parts(spec, spec.worldbody, floor)
    for body in world.bodies:
        moves = body.kind in (Kind.ROBOT, Kind.SHELF)
        frame = spec.worldbody.add_body(name=body.name, mocap=moves, **placement(body.pose))
        parts = list(body.parts)
        if body.kind is Kind.ROBOT:
            parts += [*robot_wheels(config.body), robot_pin(config)]
        _add_parts(spec, frame, parts)
    return spec.compile()


def _add_parts(spec: Any, frame: Any, parts: Sequence[Part]) -> None:
    """The boxes of one material become one mesh, which draws faster and can carry a texture."""
    inert = {"contype": 0, "conaffinity": 0, "mass": 0.0}
    boxes = collections.defaultdict(list)
    for part in parts:
        if part.drawn and part.shape == "box":
            boxes[part.material].append(part)
        elif part.drawn:
            frame.add_geom(**shape_of(part), rgba=_rgba(part.material), **inert)
    for material, group in boxes.items():
        mesh = _add_mesh(spec, group, MATERIALS[material].tile)
        frame.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH, meshname=mesh, **_look(spec, material), **inert
        )


def _rgba(material: str) -> list[float]:
    return [*(channel / 255 for channel in MATERIALS[material].colour), 1.0]


@functools.cache
def _texture(material: str) -> Texture | None:
    generate = MATERIALS[material].texture
    return generate() if generate else None


def _look(spec: Any, material: str) -> dict[str, Any]:
    pixels = _texture(material)
    if pixels is None:
        return {"rgba": _rgba(material)}
    if spec.material(material) is None:
        height, width, _ = pixels.shape
        texture = spec.add_texture(
            name=material, type=mujoco.mjtTexture.mjTEXTURE_2D, width=width, height=height
        )
        texture.data = pixels.tobytes()
        spec.add_material(name=material).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = material
    return {"material": material}


def _add_mesh(spec: Any, boxes: Sequence[Part], tile: float | None) -> str:
    centres = np.array([part.centre for part in boxes])[:, np.newaxis, np.newaxis]
    halves = np.array([part.size for part in boxes])[:, np.newaxis, np.newaxis] / 2
    offsets = _CORNERS * halves  # box, face, corner, axis
    normals = np.broadcast_to(_FACES[:, :1], offsets.shape).astype(float)
    if tile is None:
        along = np.broadcast_to((_SIGNS[:, 1:] + 1) / 2, (*offsets.shape[:3], 2))
    else:  # by position, so that the pattern runs on from one box to the next
        along = np.einsum("bfcx,fax->bfca", centres + offsets, _FACES[:, 1:]) / tile
    for index, part in enumerate(boxes):
        if yaw := part.rpy[2]:
            for vectors in (offsets, normals):
                vectors[index, ..., :2] = Pose(yaw=yaw).points_to_parent(vectors[index, ..., :2])
    name = f"mesh_{len(spec.meshes)}"
    spec.add_mesh(
        name=name,
        uservert=(centres + offsets).ravel(),
        usernormal=normals.ravel(),
        usertexcoord=(along * (1, -1) + (0, 1)).ravel(),  # a texture's rows run downward
        userface=(4 * np.arange(6 * len(boxes))[:, np.newaxis] + _TRIANGLES).ravel(),
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
    )
    return name
