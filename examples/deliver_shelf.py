"""Deliver a shelf, take it back and go home, using only the official client.

Start `scripts/run_sim.sh`, then run: .venv/bin/python examples/deliver_shelf.py [HOST:PORT]
"""

import argparse
import sys
from collections.abc import Callable

from kachaka_api import KachakaApiClient
from kachaka_api.generated import kachaka_api_pb2 as pb2


def main() -> None:
    parser = argparse.ArgumentParser(description="Deliver a shelf, take it back and go home.")
    parser.add_argument("target", nargs="?", default="127.0.0.1:26400", metavar="HOST:PORT")
    client = KachakaApiClient(parser.parse_args().target)
    client.update_resolver()

    steps: dict[str, Callable[[], pb2.Result]] = {
        "Carrying S01 to L01": lambda: client.move_shelf("S01", "L01"),
        "Setting it down": client.undock_shelf,
        "Taking it back": lambda: client.return_shelf("S01"),
        "Going home": client.return_home,
    }
    for title, step in steps.items():
        print(f"{title} ...", end=" ", flush=True)
        result = step()
        if not result.success:
            reason = client.get_robot_error_code()[result.error_code].title_en
            sys.exit(f"failed with {result.error_code}: {reason}")
        pose = client.get_robot_pose()
        print(f"done, at ({pose.x:.2f}, {pose.y:.2f})")

    level, status = client.get_battery_info()
    charging = status == pb2.POWER_SUPPLY_STATUS_CHARGING
    print(f"Battery {level:.1f} %, {'charging' if charging else 'not charging'}")


if __name__ == "__main__":
    main()
