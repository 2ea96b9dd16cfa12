import numpy as np

from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.maps.merging import merged_map
from kachaka_isaac_sim.scene.maps.occupancy import draw_map
from tests.rig import block

TABLE, CUPBOARD, LEG, UNSEEN = np.array([(1, 1), (-1, 0), (0, -1), (2.5, 0)], float)


def thing_at(place, size):
    return block(Rect.centred(*place, size, size))


def test_it_has_the_walls_of_both_maps_but_not_of_what_passes():
    taught = draw_map("taught", Rect(-3, -2, 3, 2), [thing_at(TABLE, 0.6)], 0.1, 0.025)
    seen = [thing_at(CUPBOARD, 0.1), thing_at(LEG, 0.04), thing_at((-5, 0), 0.1)]
    mapped = draw_map("mapped", Rect(-6, -1.5, 1.8, 1.5), seen, 0.1, 0.025)
    merged = merged_map(taught, mapped, [(Pose(*LEG), Rect.centred(0, 0, 0.3, 0.3))])
    assert merged.extent == taught.extent
    free = merged.is_free(np.array([TABLE, CUPBOARD, LEG, UNSEEN]))
    assert free.tolist() == [False, False, True, True]
