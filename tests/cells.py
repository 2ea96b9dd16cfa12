"""Sorting cells, and short ways to work them."""

import json
import math

from tests.poses import Pose

FITS, LONG, CAN = (
    ("box", (0.3, 0.2, 0.15)),
    ("box", (0.56, 0.25, 0.2)),
    ("cylinder", (0.2, 0.2, 0.15)),
)
TRUE_SIZES = "sorting.true_sizes=true"


def write_cell(folder, capacity=3, at=(0, 0, 0), shelves=(), **more):
    """A cell with short lanes. `shelves` are the lanes at which S01 and S02 are parked."""
    pose, end = Pose(*at), 10.9 + 0.8 * (capacity + 1)
    bays = (Pose(end + 0.5, {"lane_b": -1.1, "lane_c": 1.1}[lane], math.pi / 2) for lane in shelves)
    corners = ((-1, -3), (end + 4, -3), (end + 4, 6), (-1, 6), (-1, -3))
    layout = {
        "version": 1,
        "walls": [[pose.compose(Pose(x, y, 0))[:2] for x, y in corners]],
        "sorting_cell": {"at": at, "lane_capacity": capacity},
        "shelves": [{"id": f"S{n:02}", "at": pose.compose(bay)} for n, bay in enumerate(bays, 1)],
        "robots": [{"at": pose.compose(Pose(end + 2.5, 0, 0))}],
        "chargers": [{"at": pose.compose(Pose(end + 3.7, 3, math.pi))}],
    }
    path = folder / "cell.yaml"
    path.write_text(json.dumps(layout | more))
    return path


def feed(sim, parcels, prefix="p", yaw=0.2):
    """0.7 s apart, and turned each way in turn. Returns their names."""
    names = [f"{prefix}{number}" for number in range(len(parcels))]
    for number, (name, (shape, size)) in enumerate(zip(names, parcels, strict=True)):
        sim.feed_parcel(name, shape, size, yaw * (-1) ** number)
        sim.step(0.7)
    return names


def sorted_as(sim, names):
    """Their records, once they have all left the main belt."""
    sim.wait_until(lambda: sim.state()["sorted"].keys() >= set(names), timeout=60)
    return [sim.state()["sorted"][name] for name in names]


def exits_of(sim, names):
    return [record["exit"] for record in sorted_as(sim, names)]
