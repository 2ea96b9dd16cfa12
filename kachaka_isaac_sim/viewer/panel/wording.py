"""Commands and errors in words."""

import math
from collections.abc import Iterable
from typing import assert_never

from kachaka_isaac_sim.commands import model
from kachaka_isaac_sim.world.layout import Location, Shelf

_LONGEST_QUOTE = 80  # characters


def name_of(wanted_id: str, known: Iterable[Location | Shelf]) -> str:
    return next((each.name for each in known if each.id == wanted_id), "") or wanted_id


def describe(
    command: model.Command, locations: Iterable[Location], shelves: Iterable[Shelf]
) -> str:
    match command:
        case model.MoveShelf(shelf, location):
            return f"Deliver {name_of(shelf, shelves)} to {name_of(location, locations)}"
        case model.ReturnShelf(shelf):
            return f"Return {name_of(shelf, shelves) or 'the shelf'}"
        case model.UndockShelf(shelf):
            return f"Undock {name_of(shelf, shelves) or 'the shelf'}"
        case model.DockShelf():
            return "Dock the shelf ahead"
        case model.DockAnyShelfWithRegistration(location):
            return f"Dock any shelf at {name_of(location, locations)}"
        case model.MoveToLocation(location):
            return f"Go to {name_of(location, locations)}"
        case model.MoveToPose(x, y):
            return f"Go to ({x:z.2f}, {y:z.2f})"
        case model.ReturnHome():
            return "Return to the charger"
        case model.DepartFromCharger():
            return "Leave the charger"
        case model.MoveForward(distance):
            return f"Move {abs(distance):g} m {'back' if distance < 0 else 'forward'}"
        case model.RotateInPlace(angle):
            return f"Turn {abs(math.degrees(angle)):.0f}° {'right' if angle < 0 else 'left'}"
        case model.MoveByVelocityWithMutedSensors(velocity, seconds):
            return f"Move at {velocity:g} m/s for {seconds:g} s with muted sensors"
        case model.Localize():
            return "Localise"
        case model.Speak(text):
            return f"Say “{text[:_LONGEST_QUOTE]}{'…' * (len(text) > _LONGEST_QUOTE)}”"
        case model.Lock(seconds):
            return f"Wait for {seconds:g} s"
        case _:
            assert_never(command)
