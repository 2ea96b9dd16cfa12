"""Converts maps to and from OccupancyGrid."""

import array
from typing import Any

import numpy as np
from nav_msgs.msg import MapMetaData, OccupancyGrid

from kachaka_isaac_sim.commands.validation import validate_pose
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.robot import frames
from kachaka_isaac_sim.robot.error_codes import ErrorCode, RobotError, require_within
from kachaka_isaac_sim.ros import messages
from kachaka_isaac_sim.world.occupancy import Cell, OccupancyMap

_OCCUPANCY = {Cell.FREE: 0, Cell.WALL: 100, Cell.UNKNOWN: -1}


def grid_message(occupancy: OccupancyMap, time: float) -> Any:
    values = np.array([_OCCUPANCY[cell] for cell in sorted(Cell)], dtype=np.int8)[occupancy.cells]
    info = MapMetaData(
        resolution=occupancy.resolution,
        width=values.shape[1],
        height=values.shape[0],
        origin=messages.pose_message(Pose(*occupancy.origin)),
    )
    return OccupancyGrid(
        header=messages.header(time, frames.MAP), info=info, data=array.array("b", values.tobytes())
    )


def map_of_grid(grid: Any, name: str) -> OccupancyMap:
    info, values = grid.info, np.asarray(grid.data, dtype=np.int8)
    if not values.size or values.size != info.width * info.height:
        raise RobotError(ErrorCode.BAD_MAP, "its size does not match its data")
    require_within("resolution", info.resolution, 1e-4, 100)
    corner = messages.planar_pose(info.origin.position, info.origin.orientation)
    validate_pose(*corner)
    require_within("the origin's yaw", corner.yaw, -1e-3, 1e-3)  # Nav2 cannot use one either
    cells = np.select([values < 0, values >= 50], [Cell.UNKNOWN, Cell.WALL], Cell.FREE)
    return OccupancyMap(
        name, cells.astype(np.uint8).reshape(-1, info.width), info.resolution, corner[:2]
    )
