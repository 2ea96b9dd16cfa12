"""The courier with one bug. Run: python buggy.py ADDRESS NAME, where NAME is one of the classes."""

import sys
import time
from typing import Any

import grpc
from courier import CANCELLED, COMMAND_TIME, DEADLINE, PAUSE, SUCCESS, TIMED_OUT, Courier
from kachaka_api.generated import kachaka_api_pb2 as pb2


class TrustsTheResultToCome(Courier):
    """It waits for the last result to carry its id, for as long as the robot is not working."""

    def wait_for(self, command_id: str) -> int:
        if (code := super().wait_for(command_id)) != SUCCESS:
            return code
        before = (last := self.read("GetLastCommandResult")).command_id
        while last.command_id < command_id and last.command_id == before:
            time.sleep(PAUSE)
            last = self.read("GetLastCommandResult")
        return code


class TakesIdleForDone(Courier):
    """A command that is not running, and has not failed, must have succeeded."""

    def outcome(self, command_id: str) -> int | None:
        state = self.read("GetCommandState")
        if state.command_id == command_id:
            return None
        return super().outcome(command_id) or SUCCESS


class TakesCancelledForDone(Courier):
    def is_done(self, code: int) -> bool:
        return code in (SUCCESS, CANCELLED)


class ExpectsOnlyTimeouts(Courier):
    """It has never seen the robot's Wi-Fi drop."""

    def call(self, method: str, request: Any) -> Any:
        try:
            return getattr(self.stub, method)(request, timeout=DEADLINE)
        except grpc.RpcError as error:
            if error.code() is grpc.StatusCode.UNAVAILABLE:
                raise
            return None


class PollsForNews(Courier):
    """It sleeps in a long poll, and does not know that a quiet one is cancelled."""

    def wait_for(self, command_id: str) -> int:
        state = self.read("GetCommandState")
        try:
            if state.command_id == command_id:
                request = pb2.GetRequest(metadata=state.metadata)
                self.stub.GetCommandState(request, timeout=COMMAND_TIME)
        except grpc.RpcError as error:
            if error.code() is grpc.StatusCode.CANCELLED:
                raise
        return super().wait_for(command_id)


class WaitsWhileItRuns(Courier):
    """A command that is running must be getting somewhere."""

    def wait_for(self, command_id: str) -> int:
        while (code := super().wait_for(command_id)) == TIMED_OUT:
            if self.read("GetCommandState").state != pb2.COMMAND_STATE_RUNNING:
                break
        return code


class TimesOnlyARunningCommand(Courier):
    def wait_for(self, command_id: str) -> int:
        while self.read("GetCommandState").state != pb2.COMMAND_STATE_RUNNING:
            if self.outcome(command_id) is not None:
                break
            time.sleep(PAUSE)
        return super().wait_for(command_id)


class SendsAgainWithNoReply(Courier):
    """The robot may have had the first one."""

    def start(self, command: pb2.Command) -> Any:
        return super().start(command) or super().start(command)


class ReadsTheResultAgain(Courier):
    """As the official client does, it returns the last result, whosever that is."""

    def wait_for(self, command_id: str) -> int:
        code, last = super().wait_for(command_id), self.read("GetLastCommandResult")
        return int(last.result.error_code) if last.command_id > command_id else code


class ExpectsAShelf(Courier):
    def choose_shelf(self) -> str:
        return str(self.read("GetShelves").shelves[0].id)


class DrivesOnWithoutTheShelf(Courier):
    """After a mishap on the way, it only sends the robot on to the place."""

    def deliver(self, shelf: str) -> None:
        trip = {"target_shelf_id": shelf, "destination_location_id": "L01"}
        code = self.run(pb2.Command(move_shelf_command=trip))
        if code == 14606:
            self.insist(pb2.Command(move_to_location_command={"target_location_id": "L01"}))
        elif code != SUCCESS:
            super().deliver(shelf)


class IgnoresARefusal(Courier):
    """It takes a command with no id for one that had nothing to do."""

    def run(self, command: pb2.Command) -> int:
        if (reply := self.start(command)) is None:
            return TIMED_OUT
        return self.wait_for(reply.command_id) if reply.command_id else SUCCESS


class KnowsOnlySomeErrors(Courier):
    def complain(self, code: int) -> None:
        texts = {11103: "docking failed", 11104: "docking failed"}
        print(texts[code] if 11000 <= code < 12000 else f"it failed with {code}")


class TrustsItsLastAttempt(Courier):
    """It tries once more, and does not look at how that went."""

    def insist(self, command: pb2.Command) -> None:
        if not self.is_done(self.run(command)):
            time.sleep(10 * PAUSE)
            self.run(command)


if __name__ == "__main__":
    globals()[sys.argv[2]](sys.argv[1]).work()
