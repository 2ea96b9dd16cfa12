"""Finds a place in which to let another robot by."""

import numpy as np
from scipy import spatial

from kachaka_isaac_sim.geometry import NO_POINTS, Floats, Pose, Rect
from kachaka_isaac_sim.navigation.fit import Fit
from kachaka_isaac_sim.navigation.grid_search import GridSearch

_FARTHEST = 10.0  # m
_SPARE = 0.02  # m beyond the room to spin


def find_refuge(fit: Fit, here: Pose, their_route: Floats, berth: float) -> Pose | None:
    """The nearest place with room to turn that lies `berth` or more from their route."""
    field = fit.field.cropped(Rect(here.x, here.y, here.x, here.y).grown(_FARTHEST))
    grid = GridSearch(Fit(field, fit.footprint, fit.margin), 0.0, here, here, NO_POINTS)
    places, costs = grid.reachable()
    roomy = field.at(places) >= fit.spin_clearance + _SPARE
    places, costs = places[roomy], costs[roomy]
    clear = spatial.KDTree(their_route).query(places, distance_upper_bound=berth)[0] >= berth
    if not clear.any():
        return None
    refuge = Pose(*places[np.where(clear, costs, np.inf).argmin()].tolist())
    return refuge._replace(yaw=here.bearing_to(refuge))
