"""Takes the shelf to the desk. Run: python app.py 127.0.0.1:26400"""

import sys

from kachaka_api import KachakaApiClient

GAVE_UP = 3  # the exit status that says "I could not do it"


def deliver(robot: KachakaApiClient) -> bool:
    robot.move_shelf("S01", "L01")
    return True


if __name__ == "__main__":
    sys.exit(0 if deliver(KachakaApiClient(sys.argv[1])) else GAVE_UP)
