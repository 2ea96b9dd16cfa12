"""A careful application: it delivers a shelf, says so once, puts it back and goes home.

It asks the history how each command ended. Each of `buggy.py` replaces one of its methods.
"""

import sys
import time
from typing import Any, NoReturn

import grpc
from kachaka_api.generated import kachaka_api_pb2 as pb2
from kachaka_api.generated.kachaka_api_pb2_grpc import KachakaApiStub

GIVE_UP = 3
SUCCESS, CANCELLED, TIMED_OUT, UNKNOWN = 0, 10001, -1000, -1001
DEADLINE, COMMAND_TIME, PATIENCE, PAUSE = 5.0, 45.0, 300.0, 1.0  # s
ATTEMPTS = 3


def give_up(reason: str) -> NoReturn:
    print(f"giving up: {reason}")
    sys.exit(GIVE_UP)


class Courier:
    def __init__(self, address: str) -> None:
        self.stub: Any = KachakaApiStub(grpc.insecure_channel(address))

    def work(self) -> None:
        shelf = self.choose_shelf()
        self.deliver(shelf)
        self.announce()
        self.insist(pb2.Command(return_shelf_command={"target_shelf_id": shelf}))
        self.insist(pb2.Command(return_home_command={}))
        print("all done")

    def choose_shelf(self) -> str:
        shelves = self.read("GetShelves").shelves
        return str(shelves[0].id) if shelves else give_up("the robot knows no shelf")

    def deliver(self, shelf: str) -> None:
        trip = {"target_shelf_id": shelf, "destination_location_id": "L01"}
        self.insist(pb2.Command(move_shelf_command=trip))

    def announce(self) -> None:
        """Once at most, as it is better left out than said twice."""
        self.run(pb2.Command(speak_command={"text": "Tea is here"}))

    def insist(self, command: pb2.Command) -> None:
        for _ in range(ATTEMPTS):
            if self.is_done(code := self.run(command)):
                return
            self.complain(code)
            time.sleep(10 * PAUSE)
        give_up(f"{command.WhichOneof('command')} keeps failing")

    def is_done(self, code: int) -> bool:
        return code == SUCCESS

    def complain(self, code: int) -> None:
        print(f"it failed with {code}")

    def run(self, command: pb2.Command) -> int:
        """Returns its error code."""
        if (reply := self.start(command)) is None:
            return UNKNOWN
        if not reply.result.success:
            return int(reply.result.error_code)
        return self.wait_for(reply.command_id)

    def start(self, command: pb2.Command) -> Any:
        """None if there was no reply, in which case the robot may or may not have started."""
        self.read("GetCommandState")  # waits until the robot can be reached
        return self.call("StartCommand", pb2.StartCommandRequest(command=command, cancel_all=True))

    def wait_for(self, command_id: str) -> int:
        until = time.monotonic() + COMMAND_TIME
        while (code := self.outcome(command_id)) is None:
            if time.monotonic() > until:
                return TIMED_OUT  # the next command cancels it
            time.sleep(PAUSE)
        return code

    def outcome(self, command_id: str) -> int | None:
        history = self.read("GetHistoryList").histories
        return next((each.error_code for each in history if each.id == command_id), None)

    def read(self, method: str) -> Any:
        until = time.monotonic() + PATIENCE
        while (reply := self.call(method, pb2.GetRequest())) is None:
            if time.monotonic() > until:
                give_up("the robot does not answer")
            time.sleep(PAUSE)
        return reply

    def call(self, method: str, request: Any) -> Any:
        try:
            return getattr(self.stub, method)(request, timeout=DEADLINE)
        except grpc.RpcError:
            return None


if __name__ == "__main__":
    Courier(sys.argv[1]).work()
