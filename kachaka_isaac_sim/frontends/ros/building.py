"""The lifts and the doors, as Open-RMF's devices: they take its requests and send its states."""

import math
import time
from dataclasses import dataclass
from typing import Any

from rmf_door_msgs.msg import DoorMode, DoorRequest, DoorState
from rmf_lift_msgs.msg import LiftRequest, LiftState

from kachaka_isaac_sim.frontends.ros.messages import reliable, stamp
from kachaka_isaac_sim.sim.runner import Handle
from kachaka_isaac_sim.systems.doors import Doors
from kachaka_isaac_sim.systems.lifts import Car, Lifts

_LOOK_PERIOD, _REPEAT_PERIOD = 0.1, 0.8  # s of wall time; RMF counts on a state each second
_DEPTH = 100
_DWELL = 5.0  # s for which a door stands open in human mode
_MOTIONS = {
    "stopped": LiftState.MOTION_STOPPED,
    "up": LiftState.MOTION_UP,
    "down": LiftState.MOTION_DOWN,
}


@dataclass
class _Session:
    id: str
    is_human: bool = False
    wish: tuple[str, bool] | None = None  # a level, and whether the door is to be open
    open_since: float = math.inf  # s


class Building:
    """A supervisor answers each state with a request, so states go out by the clock alone."""

    def __init__(self, node: Any, handle: Handle) -> None:
        self._handle, self._simulation = handle, handle.simulation
        self._sessions: dict[Car, _Session] = {}  # a reset makes new cars, and so ends them all
        self._holders: dict[object, set[str]] = {}  # by a door's leaf, likewise
        self._sent: dict[tuple[type, str], tuple[Any, float]] = {}  # the last state, and when
        self._publishers = {
            kind: node.create_publisher(kind, topic, reliable(_DEPTH))
            for kind, topic in ((LiftState, "lift_states"), (DoorState, "door_states"))
        }
        for kind, topic, heed in (
            (LiftRequest, "lift_requests", self._heed_lift),
            (DoorRequest, "door_requests", self._heed_door),
        ):
            node.create_subscription(kind, topic, self._in_the_loop(heed), reliable(_DEPTH))
        node.create_timer(_LOOK_PERIOD, self._publish)

    def _in_the_loop(self, heed: Any) -> Any:
        return lambda request: self._handle.runner.call(lambda: heed(request))

    def _heed_lift(self, request: Any) -> None:
        """The first session holds the lift until it ends. Others are ignored, not queued."""
        if (car := self._simulation.system(Lifts).cars.get(request.lift_name)) is None:
            return
        session = self._sessions.get(car)
        if session and session.id != request.session_id:
            return
        if request.request_type == LiftRequest.REQUEST_END_SESSION:
            if self._sessions.pop(car, None):
                self._call(car, car.destination, False)
        elif request.destination_floor in car.elevations:
            session = self._sessions.setdefault(car, _Session(request.session_id))
            session.is_human = request.request_type == LiftRequest.REQUEST_HUMAN_MODE
            wish = request.destination_floor, request.door_state == LiftRequest.DOOR_OPEN
            if wish != session.wish or car.destination != wish[0]:
                session.wish, session.open_since = wish, math.inf
                self._call(car, *wish)

    def _heed_door(self, request: Any) -> None:
        """A door stays open while anyone holds it."""
        doors, name = self._simulation.system(Doors), request.door_name
        if name not in doors.names:
            return
        holders = self._holders.setdefault(doors.doors[name], set())
        if request.requested_mode.value == DoorMode.MODE_OPEN:
            holders.add(request.requester_id)
        elif request.requested_mode.value == DoorMode.MODE_CLOSED:
            holders.discard(request.requester_id)
        else:
            return
        if doors.doors[name].held_open != bool(holders):
            self._handle.apply(Doors.set_door(name, bool(holders)))

    def _call(self, car: Car, level: str, is_open: bool) -> None:
        self._handle.apply(Lifts.call_lift(car.lift.id, level, is_open))

    def _publish(self) -> None:
        world = self._simulation.world
        if not (world.lifts or self._simulation.system(Doors).names):
            return
        seconds, states = self._handle.call(self._look)
        for (kind, name), fields in states.items():
            last, due = self._sent.get((kind, name), (None, 0.0))
            if fields != last or time.monotonic() >= due:
                self._sent[kind, name] = fields, time.monotonic() + _REPEAT_PERIOD
                device = "lift" if kind is LiftState else "door"
                head = {f"{device}_name": name, f"{device}_time": stamp(seconds)}
                self._publishers[kind].publish(kind(**head, **fields))

    def _look(self) -> tuple[float, dict[tuple[type, str], dict[str, Any]]]:
        now, doors = self._simulation.clock.time, self._simulation.system(Doors)
        states: dict[tuple[type, str], dict[str, Any]] = {
            (DoorState, name): {"current_mode": DoorMode(value=_door_mode(doors.opening(name)))}
            for name in doors.names
        }
        for name, car in self._simulation.system(Lifts).cars.items():
            session = self._sessions.get(car)
            if session and session.is_human and car.door == 1:
                session.open_since = min(session.open_since, now)
                if now >= session.open_since + _DWELL:
                    session.open_since = math.inf
                    self._call(car, car.destination, False)
            states[LiftState, name] = _lift_fields(car, session)
        return now, states


def _door_mode(opening: float) -> int:
    """Lifts number theirs alike."""
    ends: dict[float, int] = {0: DoorMode.MODE_CLOSED, 1: DoorMode.MODE_OPEN}
    return int(ends.get(opening, DoorMode.MODE_MOVING))


def _lift_fields(car: Car, session: _Session | None) -> dict[str, Any]:
    mode = LiftState.MODE_AGV if session and not session.is_human else LiftState.MODE_HUMAN
    return {
        "available_floors": list(car.lift.levels),
        "current_floor": car.level,
        "destination_floor": car.destination,
        "door_state": _door_mode(car.door),
        "motion_state": _MOTIONS[car.state()["motion"]],
        "available_modes": [LiftState.MODE_HUMAN, LiftState.MODE_AGV],
        "current_mode": mode if car.in_service else LiftState.MODE_OFFLINE,
        "session_id": session.id if session else "",
    }
