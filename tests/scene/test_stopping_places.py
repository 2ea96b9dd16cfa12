"""Where parked robots cut places off, and the warning of it."""

import json
import math

import pytest

from kachaka_isaac_sim import Simulator
from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.maps.stopping_places import StoppingPlace, find_cuts
from kachaka_isaac_sim.scene.options import WorldOptions

CONFIG = load_config()
SHELF = [{"id": "S01", "at": [-2, 2]}]


def write_site(folder, width, places, shelves=(), turn=0.0, hall=3):
    """A hall, from which a corridor of that width runs along y = 0 from x = 0 to a dead end."""

    def at(*pose):
        return list(Pose(0, 0, turn).compose(Pose(*pose)))

    side = width / 2 + 0.05
    half = [(-2 * hall, hall), (0, hall), (0, side), (12, side)]
    wall = [*half, *((x, -y) for x, y in reversed(half)), half[0]]
    layout = {
        "version": 1,
        "walls": [[at(*point)[:2] for point in wall]],
        "locations": [{"id": name, "at": at(*pose)} for name, pose in places.items()],
        "shelves": [each | {"at": at(*each["at"])} for each in shelves],
        "chargers": [{"at": at(-5.5, y)} for y in (-2, -1, 0, 1, 2)],
        "robots": [{"at": at(-3, 0)}],
    }
    (folder / "site.yaml").write_text(json.dumps(layout))
    return folder / "site.yaml"


def cuts_of(path, robots=None, more=()):
    world = load_world(str(path), CONFIG, WorldOptions(robots=robots))
    level, has_shelves = world.ground, bool(world.bodies_of(Kind.SHELF))
    return find_cuts(level.floor_plan, (*level.site.stopping_places, *more), CONFIG, has_shelves)


@pytest.mark.parametrize("turn", [0.0, 0.4, math.pi / 4])
@pytest.mark.parametrize(
    ("width", "places", "shelves", "said"),
    [
        (0.7, {"A": (5, 0)}, (), ""),
        (0.7, {"A": (2, 0), "B": (5, 0)}, (), "a robot parked at A leaves no way to B"),
        (0.7, {"A": (5, 0), "B": (5.1, 0, 1)}, (), ""),  # they overlap
        (1.2, {"A": (2, 0), "B": (5, 0)}, (), ""),
        (
            1.2,
            {"A": (2, 0), "B": (5, 0)},
            SHELF,
            "a robot parked at A leaves no way with a shelf to B",
        ),
        (0.7, {"A": (2, 0), "B": (5, 0)}, SHELF, "a robot parked at A leaves no way to B"),
        (1.7, {"A": (2, 0), "B": (5, 0)}, SHELF, ""),
        (0.2, {"A": (2, 0), "B": (5, 0)}, (), ""),  # nobody is to blame
        (
            0.9,
            {"B": (5, 0)},
            [{"id": "S01", "at": [2, 0]}],
            "a robot parked at S01_home leaves no way to B",
        ),
        (
            1.1,
            {"A": (2, 0.25), "B": (2, -0.25), "C": (5, 0)},
            (),
            "robots parked at A and B together leave no way to C",
        ),
        (
            0.7,
            {"A": (2, 0), "B": (4, 0), "C": (6, 0)},
            (),
            "a robot parked at A leaves no way to B and C; a robot parked at B leaves no way to C",
        ),
    ],
)
def test_places_in_a_corridor(tmp_path, width, places, shelves, said, turn):
    assert str(cuts_of(write_site(tmp_path, width, places, shelves, turn))) == said


def test_a_corridor_that_no_shelf_fits_into_is_not_blamed_on_parked_robots(tmp_path):
    path = write_site(tmp_path, 0.45, {"A": (-0.7, 0), "B": (5, 0)}, SHELF)
    assert cuts_of(path).explained == []


def test_a_crowd_on_a_large_map_is_told_briefly(tmp_path):
    crowd = [
        StoppingPlace(f"L{x}_{y}", Pose(-30 + 0.45 * x, 0.3 * y))
        for x in range(14)
        for y in range(15)
    ]
    cuts = cuts_of(write_site(tmp_path, 1.0, {}, hall=20), more=crowd)
    assert len(cuts.explained) == 5
    assert str(cuts).endswith(" more places are cut off")


@pytest.mark.parametrize("robots", [2, 3, 4])
def test_the_room_is_well_connected(robots):
    assert cuts_of("room", robots).explained == []


@pytest.mark.parametrize(
    ("robots", "managed", "count"), [(2, True, 1), (1, True, 0), (2, False, 0)]
)
def test_only_a_managed_fleet_is_warned_and_only_once(tmp_path, caplog, robots, managed, count):
    path = write_site(tmp_path, 0.7, {"A": (2, 0), "B": (5, 0)})
    with Simulator(path, robots=robots, settings={"fleet.managed": managed}, realtime=0) as sim:
        sim.reset()
        assert sim.story() == []
    warning = "warning: robots may block each other: a robot parked at A leaves no way to B"
    assert caplog.messages == [warning] * count
