import numpy as np
import pytest

from kachaka_isaac_sim.sorter.stereo import find_top, measure
from kachaka_isaac_sim.systems.sorting.feeder import Feeder
from kachaka_isaac_sim.systems.sorting.line import Line
from tests.cells import write_cell
from tests.rig import make_simulation

SIZE, ALONG = (0.3, 0.2, 0.15), (-0.25, 0.25)


@pytest.fixture(scope="module")
def views(tmp_path_factory):
    simulation = make_simulation(world=str(write_cell(tmp_path_factory.mktemp("cell"))))
    simulation.apply(Feeder.feed_parcel("P", "box", SIZE, 0.3))
    while not (pictures := simulation.system(Line).pictures):
        simulation.advance()
    simulation.engine.close()
    return pictures


def knocked(view, pixels=4):
    return view._replace(right=np.roll(view.right, -pixels, axis=1))


@pytest.mark.parametrize("index", range(3))
def test_a_pair_that_was_knocked_is_outvoted(views, index):
    spoilt = [knocked(view) if view is views[index] else view for view in views]
    assert find_top(spoilt[index], ALONG).height > SIZE[2] + 0.03
    assert measure(spoilt, ALONG).size == pytest.approx(SIZE, abs=0.003)


def test_there_is_no_size_if_no_two_pairs_agree_or_the_belt_is_empty(views):
    assert measure([knocked(views[0]), knocked(views[1], -4), views[2]], ALONG) is None
    assert measure(views, (0.4, 0.7)) is None
