"""Seeded random moves among clutter, each once with the gate and once without."""

import collections
import math

import mujoco
import numpy as np
import pytest

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.scene.models.furniture import furniture_parts
from tests.rig import Rig, request

SPARE = 0.02  # m
MOVES_IN_A_ROOM = 50
CLUTTER = [
    ("table", (0.7, 1.0, 0.72)),  # the robot passes under it
    ("table", (0.8, 0.9, 0.9)),  # and so does its shelf
    ("table", (0.5, 0.8, 0.35)),
    ("box", (0.2, 0.3, 0.06)),  # below the scan
    ("box", (0.03, 0.03, 0.5)),
    ("plant", (0.3, 0.3, 1.2)),
]


def cluttered_room(generator):
    places = [(x, y) for x in (-1.7, -0.1, 1.9) for y in (0.3, 1.3)]
    return [
        Body(
            f"thing_{n}",
            Kind.FURNITURE,
            Pose(*place, generator.uniform(0, 3)),
            furniture_parts(*thing),
        )
        for n, (place, thing) in enumerate(
            zip(generator.permutation(places).tolist(), CLUTTER, strict=True)
        )
    ]


def random_move(generator, towing):
    def within(limit):
        return generator.uniform(-limit, limit)

    moves = [
        model.MoveForward(within(1.5), generator.uniform(0.1, 0.8)),
        model.RotateInPlace(within(4)),
        model.MoveByVelocityWithMutedSensors(within(0.8), generator.uniform(0.2, 2)),
        [request("set_velocity", within(0.3), within(1.57))] * int(generator.integers(1, 12)),
        *[model.UndockShelf()] * towing,
    ]
    return moves[generator.integers(len(moves))]


def stand(rig, pose, towing):
    rig.control("reset")
    rig.run(1.1)  # velocities are ignored for a second
    if towing:
        rig.control("teleport", *rig.engine.pose_of("S01"))
        assert rig.hardware.raise_pin()
    rig.control("teleport", *pose)


def carry_out(rig, move):
    """Returns whether it was refused."""
    if not isinstance(move, list):
        return rig.do(move) == -16
    rig.control("set_manual_mode", True)
    try:
        for velocity in move:
            rig.apply(velocity)
            rig.run(0.2)
    except RobotError as error:
        return error.code == -16
    finally:
        rig.run(0.8)
    return False


def clearance(rig):
    """From all that moves to all else, as MuJoCo measures it."""
    physics, data = rig.engine.model, rig.engine.data
    moving = [physics.body(name).id for name in ("robot_1", rig.state()["docked_shelf"]) if name]
    solid = (physics.geom_conaffinity & 2) > 0
    own = solid & np.isin(physics.geom_bodyid, moving)
    return min(
        mujoco.mj_geomDistance(physics, data, one, other, 2 * SPARE, None)
        for one in np.flatnonzero(own)
        for other in np.flatnonzero(solid & ~own)
    )


def least_clearance(rig, move):
    gaps = []

    def measure(_):
        gaps.append(clearance(rig))

    rig.simulation.advanced.listen(measure)
    carry_out(rig, move)
    rig.simulation.advanced.unlisten(measure)
    return min(gaps)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.slow
def test_what_collides_is_refused_and_what_has_room_is_not(seed):
    generator = np.random.default_rng(seed)
    room, counts = cluttered_room(generator), collections.Counter()
    gated, free = (
        Rig("front_stop.enabled=false", gate=on, seed=seed, at=(0, -1, 0), unmapped=room)
        for on in (True, False)
    )
    while counts.total() < MOVES_IN_A_ROOM:
        towing = counts.total() % 2 == 1
        pose = tuple(generator.uniform((-3, -2.5, -math.pi), (3, 2.5, math.pi)).tolist())
        move = random_move(generator, towing)
        try:
            free.control("teleport", *pose)
            stand(free, pose, towing)
        except RobotError:
            continue
        if clearance(free) <= 0:
            continue  # it would count as a collision before the move
        stand(gated, pose, towing)
        refused, _ = carry_out(gated, move), carry_out(free, move)
        counts[refused, free.collisions > 0] += 1
        assert gated.collisions == 0, (pose, move)
        if free.collisions:
            assert refused, (pose, move)
        elif refused:
            stand(free, pose, towing)
            assert least_clearance(free, move) < SPARE, (pose, move)
    assert min(counts[True, True], counts[False, False]) >= 3
