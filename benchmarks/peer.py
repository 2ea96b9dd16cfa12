"""ir-sim, a 2D simulator with no physics, in our room and with as many rays."""

import json
import math
import tempfile
import time
from pathlib import Path

import irsim

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.outlines import part_outline
from kachaka_isaac_sim.scene.room import build_room

_STEPS = 1200  # each of one scan's period


def peer_speed() -> float:
    """The real-time factor of driving in a circle. It plans nothing, and casts no blind ray."""
    config = load_config()
    world, lidar = build_room(config, WorldOptions()), config.lidar
    outlines = [
        part_outline(part, body.pose).simplify(0.005).exterior.coords[:-1]
        for body in world.bodies
        for part in body.parts
        if body.kind is not Kind.ROBOT and part.collides and part.bottom < lidar.position[2]
    ]
    seen = math.tau - (lidar.blind_sector[1] - lidar.blind_sector[0])
    sensor = {"name": "lidar2d", "range_max": lidar.range_max, "angle_range": seen, "noise": True}
    description = {
        "world": {"width": 7, "height": 6, "offset": [-3.5, -3], "step_time": 1 / lidar.rate},
        "robot": {
            "kinematics": {"name": "diff"},
            "shape": {
                "name": "rectangle",
                "length": config.body.front - config.body.rear,
                "width": config.body.width,
            },
            "state": [0, -0.6, 0],
            "sensors": [sensor | {"number": round(lidar.rays * seen / math.tau), "std": 0.005}],
        },
        "obstacle": [
            {"shape": {"name": "polygon", "vertices": outline}, "state": [0, 0, 0]}
            for outline in outlines
        ],
    }
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "room.yaml"
        file.write_text(json.dumps(description))
        peer = irsim.make(str(file), display=False, disable_all_plot=True, log_level="ERROR")
    started = time.perf_counter()
    for _ in range(_STEPS):
        peer.step([0.3, 0.5])
    spent = time.perf_counter() - started
    if peer.robot.collision or max(peer.get_lidar_scan()["ranges"]) > math.hypot(
        *world.ground.floor.size
    ):
        raise RuntimeError("ir-sim's robot is not driving in the room")
    return _STEPS / lidar.rate / spent
