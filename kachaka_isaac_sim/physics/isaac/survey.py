"""Maps a user's USD scene, by casting rays through it at the height of the LiDAR."""

import math
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.geometry import Rect, Vector3
from kachaka_isaac_sim.physics.isaac.indoor_scenes import PREFIX, asset_of
from kachaka_isaac_sim.physics.isaac.runtime import Runtime
from kachaka_isaac_sim.physics.isaac.stage.builder import write_bare_scene
from kachaka_isaac_sim.scene.maps.occupancy import Cell, OccupancyMap
from kachaka_isaac_sim.scene.world import Scene

REACH = 45.0  # m from the start, along x and y, that are mapped
_DEEPEST_FLOOR = 5.0  # m below z = 0
_STEP_UP = 0.5  # m above z = 0 from which the floor is sought
_FLOOR_PROBES = 15  # along each side
_VOID_CELL = 0.25  # m
_DEEPEST_DROP = 0.5  # m below the LiDAR
_DOWN = (0.0, 0.0, -1.0)


def survey(
    runtime: Runtime, path: Path, config: Config, start: tuple[float, float]
) -> tuple[Scene, OccupancyMap]:
    """`path` may name one of Isaac Sim's scenes. Raises InputError if it is broken or floorless."""
    scene = _located(runtime, path)
    with tempfile.TemporaryDirectory(prefix="kachaka-survey-") as folder:
        file = Path(folder) / "scene.usdc"
        bounds = write_bare_scene(file, scene, config)
        near = Rect.centred(*start, 2 * REACH, 2 * REACH)
        area = Rect(*np.maximum(bounds[:2], near[:2]), *np.minimum(bounds[2:], near[2:]))
        if min(area.size) <= 0:
            raise InputError(
                f"{path}: nothing lies within {REACH:g} m; start nearer with --x and --y"
            )
        runtime.open(file, (), ())
        try:
            floor = _floor_level(runtime, area)
            if floor is None:
                raise InputError(
                    f"{path}: no solid floor from z = {-_DEEPEST_FLOOR:g} to {_STEP_UP:g} m;"
                    " give it one with a collider, and check metersPerUnit and upAxis"
                )
            height, resolution = floor + config.lidar.position[2], config.map.resolution
            origin, walls = _walls(runtime, area.grown(2 * resolution), height, resolution)
            void = _void(runtime, origin, walls.shape, height, resolution)
        finally:
            runtime.close()
    cells = np.where(walls | void, Cell.UNKNOWN, Cell.FREE).astype(np.uint8)
    cells[walls & ndimage.binary_dilation(~walls, np.ones((3, 3)), iterations=2)] = Cell.WALL
    return scene._replace(lift=-floor), OccupancyMap(path.stem, cells, resolution, origin)


def _located(runtime: Runtime, path: Path) -> Scene:
    if not str(path).startswith(PREFIX):
        return Scene(path)
    asset = asset_of(str(path))
    if (root := runtime.asset_root()) is None:
        raise InputError(f"{path}: Isaac Sim's asset server does not answer; check the network")
    return Scene(path, address=f"{root}/{asset}")


def _floor_level(runtime: Runtime, area: Rect) -> float | None:
    """The commonest height of what lies under a grid of points."""
    xs, ys = np.linspace(area[:2], area[2:], _FLOOR_PROBES + 2)[1:-1].T.tolist()
    reach = _STEP_UP + _DEEPEST_FLOOR
    drops = [runtime.cast_ray((x, y, _STEP_UP), _DOWN, reach) for x in xs for y in ys]
    levels = [round(_STEP_UP - drop, 4) for drop in drops if 0 < drop < math.inf]
    return max(sorted(set(levels)), key=levels.count, default=None)


def _walls(
    runtime: Runtime, area: Rect, height: float, resolution: float
) -> tuple[tuple[float, float], NDArray[np.bool_]]:
    """One ray goes down the middle of each row and each column, so no surface is passed unseen."""
    # A quarter cell off, so that the round numbers of a drawn scene do not fall on cell edges.
    x, y = ((math.floor(edge / resolution) + 0.25) * resolution for edge in area[:2])
    columns, rows = (math.ceil(side / resolution) + 1 for side in area.size)
    walls = np.zeros((rows, columns), dtype=bool)
    for row in range(rows):
        first = (x, y + (row + 0.5) * resolution, height)
        _trace(runtime, first, (1.0, 0.0, 0.0), resolution, walls[row])
    for column in range(columns):
        first = (x + (column + 0.5) * resolution, y, height)
        _trace(runtime, first, (0.0, 1.0, 0.0), resolution, walls[:, column])
    return (x, y), walls


def _void(
    runtime: Runtime,
    origin: tuple[float, float],
    shape: tuple[int, ...],
    height: float,
    resolution: float,
) -> NDArray[np.bool_]:
    """Where there is no floor at all. A shallow drop is left for the step sensors to find."""
    stride = round(_VOID_CELL / resolution)
    ys, xs = (
        (start + (np.arange(0, count, stride) + stride / 2) * resolution).tolist()
        for start, count in zip(origin[::-1], shape, strict=True)
    )
    drops = [[runtime.cast_ray((x, y, height), _DOWN, _DEEPEST_DROP) for x in xs] for y in ys]
    void: NDArray[np.bool_] = np.isinf(drops).repeat(stride, axis=0).repeat(stride, axis=1)
    return void[: shape[0], : shape[1]]


def _trace(
    runtime: Runtime, first: Vector3, direction: Vector3, resolution: float, line: NDArray[np.bool_]
) -> None:
    cell = 0
    while cell < len(line):
        origin = [at + cell * resolution * way for at, way in zip(first, direction, strict=True)]
        distance = runtime.cast_ray(origin, direction, (len(line) - cell) * resolution)
        if math.isinf(distance):
            return
        cell += int(distance / resolution)
        line[cell : cell + 1] = True
        cell += 1
