"""A careful application on the official client: it visits a place, waits there and goes home.

The client's calls have no deadlines, so each runs in a thread. At any doubt, it gives up.
"""

import sys
import threading
import time
from collections.abc import Callable
from typing import Any

import grpc
from kachaka_api import KachakaApiClient

_COMMAND_TIME = 60.0  # s


def require(command: Callable[[], Any]) -> None:
    done = threading.Event()

    def attempt() -> None:
        try:
            known = len(client.get_history_list())
            # The client's last read of the result may be of another command.
            if command().success and all(x.success for x in client.get_history_list()[known:]):
                done.set()
        except grpc.RpcError as error:
            print(f"the robot cannot be reached: {error.code()}")

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(_COMMAND_TIME)
    if not done.is_set():
        sys.exit(3)


client: Any = KachakaApiClient(sys.argv[1])
require(lambda: client.move_to_location("L01"))
time.sleep(5)
require(client.return_home)
