"""Serve a sorting cell: take each full shelf away from its lane, and bring an empty one.

The robot has no call for a conveyor, so the application asks the cell itself. Replace `Cell` with
your site's interface, and the rest runs on a real robot.

Start `scripts/run_sim.sh --world sorting_cell`, then run:
.venv/bin/python examples/serve_sorting_cell.py [HOST:PORT] [MINUTES]
"""

import itertools
import json
import sys
import time
from typing import Any

import grpc
from kachaka_api import KachakaApiClient

GIVE_UP = 3  # the exit status
DESTINATIONS = {"lane_b": "packing", "lane_c": "oversize"}
PARCEL_EVERY, POLL, PATIENCE = 30.0, 1.0, 30.0  # s
BIN_LIMIT = 20  # parcels


class Cell:
    """The simulator's cell, and the people who unload, through its control service."""

    def __init__(self, address: str) -> None:
        self._channel = grpc.insecure_channel(address)

    def start(self) -> None:
        self._request("StartFeeder", interval=PARCEL_EVERY)

    def stop(self) -> None:
        self._request("StopFeeder")

    def status(self) -> Any:
        return self._request("State")["cell"]

    def unload(self, place: str) -> Any:
        return self._request("CollectParcels", place=place)

    def _request(self, method: str, **arguments: object) -> Any:
        call: Any = self._channel.unary_unary(f"/kachaka_sim.Control/{method}")
        return json.loads(call(json.dumps(arguments).encode(), timeout=PATIENCE))


def bring(robot: KachakaApiClient, shelf: str, place: str) -> None:
    result = robot.move_shelf(shelf, place)
    if result.success:
        result = robot.undock_shelf()
    if not result.success:
        print(f"Bringing {shelf} to {place} failed with {result.error_code}")
        sys.exit(GIVE_UP)


def main() -> None:
    address = sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:26400"
    end = time.monotonic() + 60 * float(sys.argv[2] if len(sys.argv) > 2 else 10)
    robot, cell = KachakaApiClient(address), Cell(address)
    robot.update_resolver()
    cell.start()

    parked = {"lane_b": "S01", "lane_c": "S02"}
    for lane, shelf in parked.items():
        bring(robot, shelf, lane)

    spare, lanes = "S03", itertools.cycle(parked)
    while time.monotonic() < end:
        status, lane = cell.status(), next(lanes)
        if status["bin"]["waiting"] >= BIN_LIMIT:
            cell.unload("bin")
        if not status[lane]["shelf_full"]:
            time.sleep(POLL)
            continue
        full, goal = parked[lane], DESTINATIONS[lane]
        if not robot.move_shelf(full, goal).success:
            sys.exit(GIVE_UP)
        print(f"{full} has brought {', '.join(cell.unload(full))} to {goal}", flush=True)
        robot.return_shelf(full)
        bring(robot, spare, lane)
        parked[lane], spare = spare, full
    cell.stop()
    robot.return_home()


if __name__ == "__main__":
    main()
