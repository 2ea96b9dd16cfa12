"""Going places, from wherever the robot is: on its charger too."""

from collections.abc import Generator, Sequence

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.firmware.commands.actions import Actions, Steps, Y
from kachaka_isaac_sim.firmware.legs import Straight
from kachaka_isaac_sim.firmware.navigation.navigator import Goal


def leave_charger(do: Actions[Y]) -> Steps[Y]:
    if do.charging:
        docking = do.base.config.docking
        yield from do.pull_out(Straight(docking.departure, docking.speed))


def go_to(do: Actions[Y], goals: Sequence[Goal], is_last: bool = False) -> Generator[Y, None, Goal]:
    """To the first that can be reached. For none that the map allows, it stays on its charger.

    `is_last`: this is the place that the robot was sent to, and not one from which it docks.
    """
    if do.charging:
        yield from do.check_way(do.pose.ahead(do.base.config.docking.departure), goals, do.carried)
        try:
            yield from leave_charger(do)
        except RobotError:
            if do.charging:  # or else it is far enough out to go around what has stopped it
                raise
    return (yield from do.arrive(goals) if is_last else do.navigate(goals))
