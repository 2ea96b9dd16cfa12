"""Take a shelf up to a guest room by lift, and bring it back.

The robot has no call for a lift, so the application talks to the building itself. Replace `Lift`
with your building's interface, and the rest runs on a real site.

Start `scripts/run_sim.sh --world two_floors`, then run:
.venv/bin/python examples/ride_lift.py [HOST:PORT]
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import grpc
from kachaka_api import KachakaApiClient
from kachaka_api.generated import kachaka_api_pb2 as pb2

GIVE_UP = 3  # the exit status
CALLS, PATIENCE, POLL = 4, 30.0, 0.5  # calls of the lift for one stop; s for each; s


class Lift:
    """The simulator's lift, through its control service."""

    def __init__(self, address: str, name: str) -> None:
        self._channel, self._name = grpc.insecure_channel(address), name

    def call(self, level: str) -> None:
        self._request("CallLift", id=self._name, level=level)

    def is_open_at(self, level: str) -> bool:
        state = self._request("State")["lifts"][self._name]
        return bool(state["level"] == level and state["door"] == 1)

    def _request(self, method: str, **arguments: str) -> Any:
        call: Any = self._channel.unary_unary(f"/kachaka_sim.Control/{method}")
        return json.loads(call(json.dumps(arguments).encode(), timeout=PATIENCE))


def require(is_done: bool, what: str) -> None:
    print(f"{what}: {'done' if is_done else 'failed'}", flush=True)
    if not is_done:
        sys.exit(GIVE_UP)


def comes_true(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL)
    return True


def bring(lift: Lift, level: str) -> None:
    """A lift may stop at the wrong level, so it is the lift's own word that counts."""
    for _ in range(CALLS):
        lift.call(level)
        if is_there := comes_true(lambda: lift.is_open_at(level)):
            break
    require(is_there, f"Bringing the lift to {level}")


def ride(robot: KachakaApiClient, lift: Lift, start: str, goal: str) -> None:
    require(robot.move_to_location("lobby").success, "Driving to the lift")
    bring(lift, start)
    require(robot.move_to_location("car").success, "Getting in")
    bring(lift, goal)

    # The maps share one frame here, so the pose in the car is the same on both.
    maps = robot.stub.GetMapList(pb2.GetRequest()).map_list_entries
    map_id = next(each.id for each in maps if each.name == goal)
    request = pb2.SwitchMapRequest(
        map_id=map_id,
        initial_pose=robot.get_robot_pose(),
        inherit_docking_state_and_docked_shelf=True,
    )
    require(robot.stub.SwitchMap(request).result.success, f"Switching to the map of {goal}")
    require(comes_true(lambda: robot.stub.IsReady(pb2.EmptyRequest()).ready), "Loading it")
    robot.update_resolver()
    require(robot.move_to_location("lobby").success, "Getting out")


def main() -> None:
    address = sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:26400"
    robot, lift = KachakaApiClient(address), Lift(address, "A")
    robot.update_resolver()
    robot.set_auto_homing_enabled(False)  # or it would drive off while it waits for the lift

    require(robot.move_shelf("S01", "lobby").success, "Fetching the trolley")
    ride(robot, lift, "1F", "2F")
    require(robot.move_to_location("room_201").success, "Delivering to room 201")
    ride(robot, lift, "2F", "1F")
    require(robot.return_shelf("S01").success, "Putting the trolley back")
    require(robot.return_home().success, "Going home")
    robot.set_auto_homing_enabled(True)


if __name__ == "__main__":
    main()
