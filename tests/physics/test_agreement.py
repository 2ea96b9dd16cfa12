"""The stage gives what the embedded engine gives."""

import contextlib

import numpy as np
import pytest

from kachaka_isaac_sim.geometry import Pose
from tests.engines import STAGE_ENGINES
from tests.physics.bench import LIDAR, Bench
from tests.poses import assert_near

pytestmark = pytest.mark.parametrize("engine", STAGE_ENGINES)

DRIVES = {  # m/s, rad/s and s of each leg; ten seconds in all
    "line": [(0.25, 0, 10)],
    "circle": [(0.3, 0.5, 10)],
    "spin": [(0, 1.0, 10)],
    "slow spin": [(0, 0.2, 10)],
    "corners": [(0.3, 0, 2), (0, 1, 1.5), (0.3, 0, 2), (0, 1, 1.5), (0.3, 0, 3)],
    "mixed": [(0.3, 0, 2), (0.5, 1, 2), (0, -1.5, 2), (-0.3, 0.3, 2), (0.4, -0.6, 2)],
    "fast": [(0.8, 0, 2), (0, 0, 1), (-0.8, 0, 2), (0, 0, 1), (0.8, 1.5, 4)],
}


def end_poses(name, legs, towing):
    """With the accelerations that the firmware allows. Sudden steps make the wheels skid."""
    rig = Bench(name, shelves=[Pose()] if towing else None, people=[])
    with contextlib.closing(rig.engine):
        if towing:
            rig.chassis.couple("S01", flipped=False)
        velocity, change = np.zeros(2), np.array([0.8, 4.0]) / 30
        for *wanted, seconds in legs:
            for _ in range(round(30 * seconds)):
                velocity += np.clip(wanted - velocity, -change, change)
                rig.drive(*velocity, 1 / 30)
        return rig.engine.pose_of("robot_1"), rig.engine.pose_of("S01")


@pytest.mark.parametrize("towing", [False, True])
@pytest.mark.parametrize("drive", DRIVES)
def test_the_same_wheel_commands_end_at_the_same_pose(engine, drive, towing):
    ours, theirs = (end_poses(name, DRIVES[drive], towing) for name in ("mujoco", engine))
    assert ours[0].distance_to(Pose()) + abs(ours[0].yaw) > 0.5
    for expected, pose in zip(ours, theirs, strict=True):
        assert_near(pose, expected, 0.05, 0.1)


@pytest.mark.parametrize("pose", [(0, 0, 0), (1.5, -1.3, 0.1), (1.6, 1.2, 2), (-2.3, -1.5, -1)])
def test_scans_are_the_same(engine, pose):
    bearings = np.linspace(-np.pi, np.pi, 620)
    directions = np.stack((np.cos(bearings), np.sin(bearings), 0 * bearings), axis=1)
    scans = []
    for name in ("mujoco", engine):
        rig = Bench(name, spawns=[Pose(*pose), Pose(-1, 0.5, 1)])
        with contextlib.closing(rig.engine):
            scans.append(rig.chassis.cast_rays(LIDAR, directions, 10.0))
    assert np.isfinite(scans[0]).all()
    assert np.abs(scans[0] - scans[1]).max() < 0.01
