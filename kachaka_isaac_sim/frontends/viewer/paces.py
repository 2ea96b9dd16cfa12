"""The speeds that the page offers."""

import math

from kachaka_isaac_sim.sim.runner import AUTO_PACE, Pace

_USUAL = (*map(Pace.steady, (0.25, 0.5, 1.0, 2.0, 5.0, math.inf)), AUTO_PACE)


def offered_paces(first: Pace) -> dict[str, Pace]:
    """By name. `first` is the one that the command line asked for."""
    return {pace_name(pace): pace for pace in (*_USUAL, first)}


def pace_name(pace: Pace) -> str:
    if pace == AUTO_PACE:
        return "Auto"
    return "Max" if math.isinf(pace.moving) else f"{pace.moving:g}×"
