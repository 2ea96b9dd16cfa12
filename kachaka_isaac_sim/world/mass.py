"""How a body's mass is spread."""

import numpy as np

from kachaka_isaac_sim.geometry import Floats
from kachaka_isaac_sim.world.parts import Body


def mass_properties(body: Body, mass: float) -> tuple[Floats, Floats]:
    """The centre of mass, and the inertia about x, y and z there, of a body of solid boxes."""
    solids = [part for part in body.parts if part.collides]
    sizes, centres = np.array([(part.size, part.centre) for part in solids]).swapaxes(0, 1)
    shares = sizes.prod(axis=1) / sizes.prod(axis=1).sum()
    centre = shares @ centres
    spread = shares @ (sizes**2 / 12 + (centres - centre) ** 2)
    return centre, mass * (spread.sum() - spread)
