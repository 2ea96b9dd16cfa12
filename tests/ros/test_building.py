"""The lift and the doors, worked as Open-RMF's supervisors work them."""

import pytest
from rmf_door_msgs.msg import DoorMode, DoorRequest, DoorState
from rmf_lift_msgs.msg import LiftRequest, LiftState

from tests.driver import call_control
from tests.ros.probe import Inbox, wait_until

AGV, HUMAN, END = 1, 2, 0


class Device:
    def __init__(self, probe, device, request, state):
        self.states = Inbox(lambda message: message)
        probe.node.create_subscription(state, f"/{device}_states", self.states.put, 100)
        self._publisher = probe.node.create_publisher(request, f"/{device}_requests", 100)
        wait_until(self._publisher.get_subscription_count)
        self.send = self._publisher.publish


@pytest.fixture
def building(start):
    return start("--world", "two_floors", "--realtime", "4")


def lift_request(session, kind, floor="", door=LiftRequest.DOOR_OPEN):
    fields = {"session_id": session, "request_type": kind, "destination_floor": floor}
    return LiftRequest(lift_name="A", door_state=door, **fields)


def test_the_first_session_holds_the_lift_until_it_ends(building):
    lift = Device(building.ros, "lift", LiftRequest, LiftState)
    idle = lift.states.next()
    assert (idle.lift_name, idle.available_floors, idle.session_id) == ("A", ["1F", "2F"], "")
    for request in (("one", AGV, "2F"), ("other", AGV, "1F"), ("other", END), ("one", AGV, "9F")):
        lift.send(lift_request(*request))
    rising = lift.states.next(lambda state: state.motion_state == LiftState.MOTION_UP)
    assert (rising.door_state, rising.current_mode) == (LiftState.DOOR_CLOSED, LiftState.MODE_AGV)
    there = lift.states.next(lambda state: state.door_state == LiftState.DOOR_OPEN)
    assert (there.current_floor, there.session_id) == ("2F", "one")

    lift.send(lift_request("one", END))
    assert lift.states.next(lambda s: s.door_state == LiftState.DOOR_CLOSED).session_id == ""
    lift.send(lift_request("other", HUMAN, "1F"))
    there = lift.states.next(lambda state: state.door_state == LiftState.DOOR_OPEN)
    assert (there.current_floor, there.session_id) == ("1F", "other")
    shut = lift.states.next(lambda state: state.door_state == LiftState.DOOR_CLOSED)
    assert shut.session_id == "other"

    call_control(building.address, "Fault", name="lift_out_of_service")
    lift.states.next(lambda state: state.current_mode == LiftState.MODE_OFFLINE)
    call_control(building.address, "Reset")
    assert lift.states.next(lambda s: s.current_mode == LiftState.MODE_HUMAN).session_id == ""


def test_a_door_stays_open_while_anyone_holds_it(building):
    doors = Device(building.ros, "door", DoorRequest, DoorState)

    def ask(who, door, mode):
        doors.send(
            DoorRequest(requester_id=who, door_name=door, requested_mode=DoorMode(value=mode))
        )

    def await_mode(door, mode):
        doors.states.next(lambda state: (state.door_name, state.current_mode.value) == (door, mode))

    for who in ("one", "other"):
        ask(who, "door_201", DoorMode.MODE_OPEN)
    await_mode("door_201", DoorMode.MODE_OPEN)
    ask("one", "door_201", DoorMode.MODE_CLOSED)
    ask("one", "door_202", DoorMode.MODE_OPEN)
    await_mode("door_202", DoorMode.MODE_OPEN)
    assert building.state()["doors"] == {"kitchen_door": 0, "door_201": 1, "door_202": 1}
    ask("other", "door_201", DoorMode.MODE_CLOSED)
    await_mode("door_201", DoorMode.MODE_CLOSED)
