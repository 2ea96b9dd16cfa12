"""Turns parts into a glTF model with one mesh for each material."""

import collections
import functools
from collections.abc import Iterable, Sequence

import numpy as np
import trimesh
from PIL import Image
from trimesh.exchange.gltf import export_glb
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from kachaka_isaac_sim.frontends.viewer.scene.shadows import Shadow
from kachaka_isaac_sim.geometry import Floats, Pose, Rect, quaternion_from_rpy, rotation_matrix
from kachaka_isaac_sim.scene.body import Part
from kachaka_isaac_sim.scene.models.materials import material_named, texture_of
from kachaka_isaac_sim.scene.models.mesh import Mesh, box_mesh

Group = tuple[Pose, Iterable[Part]]  # parts, and where their frame stands in the model's

_GAMMA = 2.2  # glTF's plain colours are linear
_ROUGHNESS = 0.8
_SIDES = 20
_DECAL_HEIGHT = 0.005  # m


def merged_meshes(groups: Iterable[Group]) -> dict[tuple[str, bool], Mesh]:
    """By material, and by whether the mesh is of boxes: only those can carry a texture."""
    pieces = collections.defaultdict(list)
    for pose, parts in groups:
        boxes = collections.defaultdict(list)
        for part in parts:
            if part.shape == "box":
                boxes[part.material].append(part)
            else:
                pieces[part.material, False].append(_moved(_round_mesh(part), pose))
        for material, alike in boxes.items():
            pieces[material, True].append(
                _moved(box_mesh(alike, material_named(material).tile), pose)
            )
    return {key: _joined(meshes) for key, meshes in pieces.items()}


def glb_model(groups: Iterable[Group], shadow: Shadow | None) -> bytes | None:
    """None if there are no parts."""
    meshes = [
        trimesh.Trimesh(
            mesh.points,
            mesh.triangles,
            vertex_normals=mesh.normals,
            visual=TextureVisuals(mesh.texture_points, _surface(material, of_boxes)),
            process=False,
        )
        for (material, of_boxes), mesh in merged_meshes(groups).items()
    ]
    if shadow:
        meshes.append(_decal(shadow))
    return export_glb(trimesh.Scene(meshes), include_normals=True) if meshes else None


def _decal(shadow: Shadow) -> trimesh.Trimesh:
    paint = PBRMaterial(baseColorTexture=shadow.image, alphaMode="BLEND", metallicFactor=1.0)
    return trimesh.Trimesh(
        np.column_stack([shadow.area.corners(), np.full(4, _DECAL_HEIGHT)]),
        [(0, 1, 2), (0, 2, 3)],
        visual=TextureVisuals(Rect(0, 0, 1, 1).corners(), paint),
        process=False,
    )


@functools.cache
def _surface(material: str, textured: bool) -> PBRMaterial:
    texture = texture_of(material) if textured else None
    colour = (np.array(material_named(material).colour) / 255) ** _GAMMA
    return PBRMaterial(
        baseColorFactor=[*colour, 1.0] if texture is None else None,
        baseColorTexture=None if texture is None else Image.fromarray(texture),
        metallicFactor=0.0,
        roughnessFactor=_ROUGHNESS,
    )


def _round_mesh(part: Part) -> Mesh:
    unit, size = _unit_cylinder() if part.shape == "cylinder" else _unit_ball(), np.array(part.size)
    if part.shape == "capsule":  # a ball whose halves are pulled apart
        points, normals = unit.points * size[0], unit.normals
        points[:, 2] += np.sign(points[:, 2]) * (size[2] - size[0]) / 2
    else:
        points, normals = unit.points * size, unit.normals / size
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    turn = rotation_matrix(quaternion_from_rpy(*part.rpy)).T
    return unit._replace(points=points @ turn + part.centre, normals=normals @ turn)


@functools.cache
def _unit_ball() -> Mesh:
    ball = trimesh.creation.uv_sphere(radius=0.5, count=(12, _SIDES // 2))
    return _plain_mesh(ball, 2 * ball.vertices)


@functools.cache
def _unit_cylinder() -> Mesh:
    cylinder = trimesh.creation.cylinder(radius=0.5, height=1.0, sections=_SIDES)
    cylinder.unmerge_vertices()  # so that the rims are sharp
    flat = np.repeat(cylinder.face_normals, 3, axis=0)
    return _plain_mesh(
        cylinder, np.where(np.abs(flat[:, 2:]) > 0.5, flat, cylinder.vertices * (2, 2, 0))
    )


def _plain_mesh(shape: trimesh.Trimesh, normals: Floats) -> Mesh:
    points = np.array(shape.vertices)
    return Mesh(points, np.array(normals), np.zeros((len(points), 2)), np.array(shape.faces))


def _moved(mesh: Mesh, pose: Pose) -> Mesh:
    turn = rotation_matrix(pose.orientation).T
    return mesh._replace(points=mesh.points @ turn + pose.position, normals=mesh.normals @ turn)


def _joined(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0, *(len(mesh.points) for mesh in meshes[:-1])])
    return Mesh(
        np.concatenate([mesh.points for mesh in meshes]),
        np.concatenate([mesh.normals for mesh in meshes]),
        np.concatenate([mesh.texture_points for mesh in meshes]),
        np.concatenate([mesh.triangles + at for mesh, at in zip(meshes, starts, strict=True)]),
    )
