"""Shows why the sweep gate refused a move: what would be hit, and a ghost of the robot there."""

import dataclasses
from collections.abc import Sequence

import viser

from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.simulation.gate.report import Hit
from kachaka_isaac_sim.viewer import theme
from kachaka_isaac_sim.viewer.scene.meshes import merged_meshes
from kachaka_isaac_sim.viewer.scene.nodes import WORLD
from kachaka_isaac_sim.world.parts import Kind, Part

_COAT = 0.012  # m added to each size, so that a mark shows over what it marks
_WALL_HEIGHT = 0.8  # m of a wall that is marked


class RefusalMarks:
    def __init__(self, scene: viser.SceneApi, number: int) -> None:
        self._scene, self._name = scene, f"{WORLD}/refusals/{number}"
        self._hit: Hit | None = None

    def show(self, hit: Hit | None) -> None:
        if hit is self._hit:
            return
        self._hit = hit
        self._scene.remove_by_name(self._name)
        if hit:
            ghost = [part for body in hit.ghost for part in body.parts if part.collides]
            self._add("struck", hit.struck_pose, struck_parts(hit), theme.STRUCK, opacity=0.55)
            self._add("ghost", hit.pose, ghost, theme.GHOST, opacity=0.4)
            self._add("part", hit.pose, [_coated(hit.moving.part)], theme.WARNING, opacity=0.7)

    def _add(
        self, name: str, pose: Pose, parts: Sequence[Part], colour: theme.Colour, opacity: float
    ) -> None:
        for number, mesh in enumerate(merged_meshes([(pose, parts)]).values()):
            self._scene.add_mesh_simple(
                f"{self._name}/{name}_{number}",
                mesh.points,
                mesh.triangles,
                color=colour,
                opacity=opacity,
                cast_shadow=False,
            )


def struck_parts(hit: Hit) -> list[Part]:
    """Of walls, only the piece that is hit: one body may hold all those of a map."""
    body, part = hit.struck
    if body.kind is Kind.WALL:
        top = min(part.top, _WALL_HEIGHT)
        size, centre = (
            (*part.size[:2], top - part.bottom),
            (*part.centre[:2], (top + part.bottom) / 2),
        )
        return [_coated(dataclasses.replace(part, size=size, centre=centre))]
    return [_coated(part) for part in body.parts if part.collides]


def _coated(part: Part) -> Part:
    depth, width, height = part.size
    return dataclasses.replace(part, size=(depth + _COAT, width + _COAT, height + _COAT))
