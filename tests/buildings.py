"""Layouts of several levels, and the steps of a ride in a lift."""

import json

from kachaka_api import pb2

WALLS = [[[0, 0], [7, 0], [7, 5], [0, 5], [0, 0]]]
CAR, LOBBY = (6.0, 2.5, 3.1416), (4.0, 2.5, 0.0)
LIFT = {"id": "A", "at": CAR, "size": [1.4, 1.4], "levels": ["1F", "2F"]}


def write_building(folder, lower=None, upper=None, lift=None, more=(), **keys):
    """Two halls and a lift, with the robot before it. The mappings change or add keys."""
    lower = {"robots": [{"at": LOBBY}], "chargers": [{"at": [0.3, 1, 0]}]} | (lower or {})
    levels = [{"id": "1F"} | lower, {"id": "2F"} | (upper or {}), *more]
    layout = {
        "version": 1,
        "levels": [{"walls": WALLS} | level for level in levels],
        "lifts": [LIFT | (lift or {})],
    }
    (folder / "building.yaml").write_text(json.dumps(layout | keys, indent=1), encoding="utf-8")
    return folder / "building.yaml"


def lift_of(sim, name="A"):
    return sim.state()["lifts"][name]


def bring(sim, level, name="A"):
    sim.call_lift(name, level)
    sim.until(
        lambda: (lift_of(sim, name)["level"], lift_of(sim, name)["door"]) == (level, 1), 90, 0.5
    )


def switch(sim, map_id, pose=None, inherit=True):
    pose = dict(zip(("x", "y", "theta"), pose or sim.believed_pose, strict=True))
    request = pb2.SwitchMapRequest(
        map_id=map_id, initial_pose=pose, inherit_docking_state_and_docked_shelf=inherit
    )
    assert sim.stub.SwitchMap(request).result.success


def ride(sim, start, goal, car=CAR, name="A"):
    bring(sim, start, name)
    assert sim.do("move_to_pose", *car) is None
    bring(sim, goal, name)
