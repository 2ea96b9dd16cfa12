"""Carries the robot's goals to Nav2, one at a time, and notices when Nav2 is gone."""

import time
from dataclasses import dataclass
from typing import Any

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient

from kachaka_isaac_sim.error_codes import ErrorCode
from kachaka_isaac_sim.firmware import frames
from kachaka_isaac_sim.firmware.navigation.remote import RemoteGoal, RemoteNavigator
from kachaka_isaac_sim.frontends.ros import messages
from kachaka_isaac_sim.frontends.ros.nav2.costmaps import Costmaps
from kachaka_isaac_sim.frontends.ros.robot_node import Pump, RobotNode
from kachaka_isaac_sim.sim.controls import robot_api

_ACTION = "/navigate_to_pose"
_PERIOD = 0.05  # s
_REFILL = 0.7  # s for cleared costmaps to see their obstacles again
_MEANINGS = {  # of the codes of Jazzy's FollowPath and ComputePathToPose
    100: "its controller failed",
    101: "it has no such controller",
    102: "its controller cannot find the robot in TF",
    103: "its controller cannot use the path",
    104: "its controller found no safe velocity for too long",
    105: "the robot made no progress",
    106: "its controller finds no safe velocity",
    107: "its local costmap is not being updated",
    200: "its planner failed",
    201: "it has no such planner",
    202: "its planner cannot find the robot in TF",
    203: "the robot is outside its map",
    204: "the goal is outside its map",
    205: "the robot stands in an obstacle on its map",
    206: "the goal is in an obstacle",
    207: "its planner ran out of time",
    208: "its planner finds no path",
}


@dataclass
class _Errand:
    goal: RemoteGoal
    began: float
    send_at: float
    heard: float = 0.0
    acceptance: Any = None  # a future, once the goal is sent
    ending: Any = None  # a future, once it is accepted
    cancelled_at: float | None = None


class Nav2Goals:
    """A timer moves each errand on. Times are the wall's, as Nav2's are."""

    def __init__(self, handle: RobotNode, navigator: RemoteNavigator, pump: Pump) -> None:
        self._handle, self._navigator, self._config = handle, navigator, handle.config.nav2
        self._costmaps = Costmaps(handle, pump)
        self._client = ActionClient(handle.node, NavigateToPose, _ACTION)
        self._errand: _Errand | None = None
        self._last_number = 0
        handle.node.create_timer(_PERIOD, self._advance)

    def _advance(self) -> None:
        wanted, errand, now = self._navigator.goal.value, self._errand, time.monotonic()
        if errand is None:
            if wanted and wanted.number != self._last_number:
                self._last_number = wanted.number
                self._errand = _Errand(wanted, began=now, send_at=now + _REFILL)
                self._costmaps.describe_robot()
                self._costmaps.clear()  # a shelf may have left its place, or joined the robot
        elif errand.goal != wanted:
            self._withdraw(errand, now)
        elif errand.ending is None:
            self._offer(errand, now)
        else:
            self._watch(errand, now)

    def _offer(self, errand: _Errand, now: float) -> None:
        if errand.acceptance is not None and errand.acceptance.done():
            goal_handle, errand.acceptance = errand.acceptance.result(), None
            if goal_handle.accepted:
                errand.heard, errand.ending = now, (goal_handle, goal_handle.get_result_async())
                return
            errand.send_at = now + _REFILL  # it refuses goals until it is active
        if now > errand.began + self._config.discovery_time:
            found = self._client.server_is_ready()
            reason = "it accepts no goal" if found else f"nothing serves {_ACTION}"
            self._report(
                errand, ErrorCode.NAV2_UNAVAILABLE, f"{reason}; is Nav2 launched and active?"
            )
        elif errand.acceptance is None and now >= errand.send_at and self._client.server_is_ready():
            pose = PoseStamped(
                header=messages.header(0.0, frames.MAP),
                pose=messages.pose_message(errand.goal.pose),
            )
            errand.acceptance = self._client.send_goal_async(
                NavigateToPose.Goal(pose=pose),
                lambda _: setattr(errand, "heard", time.monotonic()),
            )

    def _watch(self, errand: _Errand, now: float) -> None:
        _, result = errand.ending
        if not result.done():
            if now > errand.heard + self._config.silence:
                reason = f"it fell silent for {self._config.silence:g} s on the way"
                self._report(errand, ErrorCode.NAV2_UNAVAILABLE, reason)
        elif (status := result.result().status) == GoalStatus.STATUS_SUCCEEDED:
            self._report(errand, None, "")
        elif status == GoalStatus.STATUS_CANCELED:
            self._report(errand, ErrorCode.CANCELLED, "the goal was cancelled in Nav2")
        else:
            code = result.result().result.error_code
            reason = f"Nav2 gave up, with its code {code}: {_MEANINGS.get(code, 'no reason given')}"
            self._report(errand, ErrorCode.UNREACHABLE, reason)

    def _report(self, errand: _Errand, error: ErrorCode | None, reason: str) -> None:
        """The navigator then withdraws its goal, which ends the errand."""
        self._handle.tell(robot_api.report_navigation(errand.goal.number, error, reason), _ACTION)

    def _withdraw(self, errand: _Errand, now: float) -> None:
        """Wait for Nav2 to let go, as a cancel that came late would stop the next goal."""
        errand.cancelled_at = errand.cancelled_at or now
        if errand.acceptance is not None and errand.acceptance.done():
            goal_handle, errand.acceptance = errand.acceptance.result(), None
            errand.ending = (
                (goal_handle, goal_handle.get_result_async()) if goal_handle.accepted else None
            )
        goal_handle, result = errand.ending or (None, None)
        under_way = result is not None and not result.done()
        if under_way and goal_handle is not None:
            goal_handle.cancel_goal_async()
            errand.ending = (None, result)
        waiting = under_way or errand.acceptance is not None
        if not waiting or now > errand.cancelled_at + self._config.silence:
            self._errand = None
            if errand.acceptance is not None:
                errand.acceptance.add_done_callback(_cancel_if_accepted)


def _cancel_if_accepted(acceptance: Any) -> None:
    """Or a Nav2 that wakes up late would drive a robot that has no command."""
    if acceptance.result().accepted:
        acceptance.result().cancel_goal_async()
