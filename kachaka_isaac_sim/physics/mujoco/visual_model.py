"""Builds the model that is drawn. It is never stepped, so looking cannot change a run."""

import collections
import functools
from collections.abc import Sequence
from typing import Any

import mujoco

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.physics.mujoco.geoms import placement, shape_of
from kachaka_isaac_sim.scene.body import Kind, Part
from kachaka_isaac_sim.scene.models.bodies import robot_pin, robot_wheels
from kachaka_isaac_sim.scene.models.materials import identifier, material_named, texture_of
from kachaka_isaac_sim.scene.models.mesh import box_mesh
from kachaka_isaac_sim.scene.world import World

_AMBIENT = 0.62
_LIGHTS = (  # direction, strength
    ((0.45, 0.3, -0.85), 0.34),
    ((-0.6, -0.45, -0.3), 0.26),
    ((0.5, 0.2, 0.85), 0.3),  # what the floor throws back at the ceiling
)

_kept_mesh = functools.lru_cache(maxsize=1024)(box_mesh)  # each new parcel makes the model anew


def build_visual_model(world: World, config: Config, width: int, height: int) -> Any:
    """Body `i + 1` of the model is `world.bodies[i]`. Those that can move are mocap bodies."""
    spec = mujoco.MjSpec()
    visual = spec.visual
    visual.global_.offwidth, visual.global_.offheight = width, height
    # A software renderer pays for each of these.
    visual.quality.offsamples = visual.quality.shadowsize = 0
    visual.quality.numslices, visual.quality.numstacks = 14, 8
    if world.cell:  # its portal measures cylinders
        visual.quality.numslices = 40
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

    _add_parts(spec, spec.worldbody, world.floor_slabs(config.drop.depth))
    for body in world.bodies:
        frame = spec.worldbody.add_body(
            name=body.name, mocap=body.can_move, **placement(body.start)
        )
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
        mesh = _add_mesh(spec, group, material_named(material).tile)
        frame.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH, meshname=mesh, **_look(spec, material), **inert
        )


def _rgba(material: str) -> list[float]:
    return [*(channel / 255 for channel in material_named(material).colour), 1.0]


def _look(spec: Any, material: str) -> dict[str, Any]:
    pixels = texture_of(material)
    if pixels is None:
        return {"rgba": _rgba(material)}
    if spec.material(material := identifier(material)) is None:
        height, width, _ = pixels.shape
        texture = spec.add_texture(
            name=material, type=mujoco.mjtTexture.mjTEXTURE_2D, width=width, height=height
        )
        texture.data = pixels.tobytes()
        spec.add_material(name=material).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = material
    return {"material": material}


def _add_mesh(spec: Any, boxes: Sequence[Part], tile: float | None) -> str:
    mesh, name = _kept_mesh(tuple(boxes), tile), f"mesh_{len(spec.meshes)}"
    spec.add_mesh(
        name=name,
        uservert=mesh.points.ravel(),
        usernormal=mesh.normals.ravel(),
        usertexcoord=(mesh.texture_points * (1, -1) + (0, 1)).ravel(),  # its rows run downward
        userface=mesh.triangles.ravel(),
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
    )
    return name
