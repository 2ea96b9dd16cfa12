"""Open-RMF's building files."""

import json
import math

import pytest

from benchmarks.buildings import trips
from kachaka_isaac_sim.scene.body import Kind, Sliding, Swinging
from tests.buildings import ride, switch
from tests.rig import make_simulation
from tests.sites import SHARED, load, needs_shared, refusal


def level(pixels_a_metre, shift, turn=0.0, **more):
    """A hall of 8 × 5 m with a dividing wall and a door, drawn at that scale, place and angle."""

    def drawn(x, y):
        point = complex(x, -y) * complex(math.cos(turn), math.sin(turn)) * pixels_a_metre + shift
        return [point.real, point.imag]

    corners = [(0, 0), (8, 0), (8, 5), (0, 5), (3, 0), (3, 2), (3, 3), (3, 5)]
    vertices = [[*drawn(*corner), 0, ""] for corner in corners]
    vertices += [[*drawn(1, 1), 0, "dock", {"is_charger": [4, True]}], [*drawn(2, 1), 0, 101]]
    vertices += [[*drawn(4.5, 4), 0, "hall/north"], [*drawn(3, 4), 0, "in_the_wall"]]
    bed = dict(zip("xy", drawn(1.5, 4), strict=True), yaw=-turn, model_name="Any/NormalBed")
    return {
        "vertices": vertices,
        "walls": [[a, b, {}] for a, b in ((0, 1), (1, 2), (2, 3), (3, 0), (4, 5), (6, 7))],
        "doors": [[5, 6, {"name": [1, f"door_{shift.real:g}"], "type": [1, more.pop("door")]}]],
        "lanes": [[8, 9, {}]],
        "fiducials": [[*drawn(*corner), f"mark {corner}"] for corner in corners[:3]],
        "models": [bed, bed | {"model_name": "Any/Piano"}],
    } | more


def write(folder, **changes):
    lift = {"x": 140, "y": -50, "yaw": 0, "width": 1.6, "depth": 1.8, "initial_floor_name": "L1"}
    lift |= {"doors": {"front": {"x": -0.8, "y": 0, "width": 1.0}}}
    building = {
        "levels": {
            "L1": level(20, 0j, door="sliding", measurements=[[0, 1, {"distance": [3, 8]}]]),
            "L2": level(31, 70 + 300j, turn=0.4, door="hinged", elevation=4),
        },
        "lifts": {"Lift": lift | {"level_doors": {"L1": ["front"], "L2": ["front"]}}},
    }
    (folder / "inn.building.yaml").write_text(json.dumps(building | changes, indent=1))
    return folder / "inn.building.yaml"


def test_levels_drawn_at_other_scales_and_angles_lie_on_each_other(tmp_path, caplog):
    world = load(write(tmp_path))
    for each in world.levels:
        places = {place.id: place.pose[:2] for place in each.site.locations}
        wanted = {"dock": (1, 1), "101": (2, 1), "hall_north": (4.5, 4), "Lift_car": (7, 2.5)}
        assert places == {name: pytest.approx(at, abs=1e-3) for name, at in wanted.items()}
        assert each.site.charger.pose.yaw == pytest.approx(0, abs=1e-3)
        assert math.sin(world.body(f"{each.id}/bed_1").pose.yaw) == pytest.approx(0, abs=1e-3)
    assert [type(world.body(name).motion) for name in ("door_0", "door_70")] == [Sliding, Swinging]
    lift = world.lifts["Lift"]
    assert (*lift.size, abs(lift.pose.yaw)) == pytest.approx((1.5, 1.7, math.pi))
    assert world.bodies_of(Kind.ROBOT)[0].pose[:2] == (1, 1)
    (line,) = caplog.messages
    assert "2 of the models (Piano); 2 of the locations (in_the_wall); the lanes" in line


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"coordinate_system": "wgs84"}, "it is WGS84, in latitudes and longitudes"),
        ({"reference_level_name": "L2"}, "levels.L2: no measurement gives its scale"),
        ({"reference_level_name": "L9"}, "there is no level 'L9'; the levels are L1, L2"),
        ({"levels": {"L1": {"walls": [[0, 1, {}]]}}}, "walls[0]: there is no vertex 1"),
        ({"levels": {"L1": {"vertices": [[0]]}}}, "levels.L1.vertices[0]"),
    ],
)
def test_a_building_that_cannot_be_read_is_refused_with_the_cause(tmp_path, changes, words):
    assert words in refusal(write(tmp_path, **changes))


def test_the_robot_gets_to_every_named_place_of_an_upper_level(tmp_path):
    simulation = make_simulation(world=write(tmp_path))
    assert list(trips(simulation, simulation.world.levels[1], 3, seed=0)) == [""] * 3


@needs_shared
@pytest.mark.slow
def test_a_lift_of_the_hotel_works(simulate):
    sim = simulate("auto_homing.enabled=false", world=SHARED / "rmf" / "hotel.building.yaml")
    car = next(each.pose for each in sim.client.get_locations() if each.id == "Lift1_car")
    sim.teleport(car.x, car.y - 2.5)
    ride(sim, "L1", "L3", (car.x, car.y, car.theta), "Lift1")
    switch(sim, "L3")
    assert sim.do("move_to_location", "L3_room1") is None
    assert (sim.state()["level"], sim.collisions) == ("L3", 0)
