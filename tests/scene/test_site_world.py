import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.map_world import build_site_world
from kachaka_isaac_sim.scene.maps.occupancy import Cell, OccupancyMap
from kachaka_isaac_sim.scene.site import Location, LocationType, Shelf, Site, charger_location

CHARGER = charger_location(Pose(0.5, 0.5, 0))


def wall_cells(cells, locations=(), shelves=()):
    """How many boxes cover each cell."""
    site = Site("", OccupancyMap("", cells, 0.05, (0, 0)), (CHARGER, *locations), shelves)
    covered = np.zeros(cells.shape, int)
    for part in build_site_world(site, load_config(), []).body("walls").parts:
        left, bottom, right, top = np.rint(np.array(part.outline) / 0.05).astype(int)
        covered[bottom:top, left:right] += 1
    return covered


@given(st.integers(0, 1000), st.floats(0, 1))
def test_the_boxes_cover_each_wall_cell_once(seed, density):
    cells = np.zeros((40, 60), np.uint8)
    cells[:, 30:] = np.random.default_rng(seed).random((40, 30)) < density
    assert (wall_cells(cells) == (cells == Cell.WALL)).all()


def test_legs_and_the_charger_are_erased_and_other_specks_stay():
    cells = np.zeros((80, 80), np.uint8)
    own, other = [(10, 7), (44, 43), (24, 63)], [(40, 47), (70, 10)]
    cells[tuple(np.transpose(own + other))] = Cell.WALL
    home = Location("S01_home", "home", Pose(3, 1, 0), LocationType.SHELF_HOME)
    shelf = Shelf("S01", "shelf", Pose(2, 2, 0), home.id, (0.489, 0.329, 1.5))
    assert [tuple(cell) for cell in np.argwhere(wall_cells(cells, [home], (shelf,)))] == other
