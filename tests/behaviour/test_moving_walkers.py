import pytest

from kachaka_isaac_sim import InputError
from tests.layouts import write_layout

SITE = """  - [[0, -3], [0, 3]]
robots: [{at: [-2, -2, 0]}]
people: [{id: nurse, path: [[-3, 2], [-1, 2]]}]
boxes: [{id: cart, path: [[1, 2], [3, 2]]}]
"""


@pytest.fixture
def sim(simulate, tmp_path):
    return simulate(world=write_layout(tmp_path, SITE))


def place_of(sim, name):
    return sim.state()["movers"][name]


@pytest.mark.parametrize(("name", "x"), [("nurse", -2), ("cart", 2)])
def test_a_moved_walker_goes_on_to_its_path(sim, name, x):
    sim.move(name, x, 0, 1)
    assert place_of(sim, name) == [x, 0, 1]
    sim.until(lambda: place_of(sim, name)[1] == pytest.approx(2), limit=10, every=0.1)


def test_the_lidar_sees_it_at_its_new_place(sim):
    sim.move("nurse", -1, -2, 0)
    sim.step(0.1)
    x, y = sim.scan_points()
    assert x[(x > 0) & (abs(y) < 0.3)].min() == pytest.approx(0.95, abs=0.15)


def test_behind_a_wall_it_stands_until_the_reset(sim):
    sim.move("nurse", 2, -1)
    sim.step(5)
    assert place_of(sim, "nurse") == [2, -1, 0]
    sim.reset()
    sim.step(1)
    assert place_of(sim, "nurse")[0] == pytest.approx(-2.1, abs=0.1)


def test_a_removed_walker_is_back_after_the_reset(sim):
    sim.remove("nurse")
    sim.step(1)
    assert list(sim.state()["movers"]) == ["cart"]
    sim.reset()
    assert list(sim.state()["movers"]) == ["nurse", "cart"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("nurse", 0, 0), "nurse at .* is inside wall_2"),
        (("nurse", -2, -2), "is inside robot_1"),
        (("cart", 9, 0), "is off the floor"),
        (("doctor", 1, 0), "'doctor'; the things that can be moved are: nurse, cart$"),
    ],
)
def test_a_move_that_cannot_be_is_refused(sim, arguments, complaint):
    before = sim.state()["movers"]
    with pytest.raises(InputError, match=complaint):
        sim.move(*arguments)
    assert sim.state()["movers"] == before
