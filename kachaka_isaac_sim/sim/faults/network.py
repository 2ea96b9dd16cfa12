"""Faults between the robot and its gRPC clients. The front end acts them out."""

from typing import Annotated, Any, ClassVar

from pydantic import Field

from kachaka_isaac_sim.config.values import Positive
from kachaka_isaac_sim.sim.faults.fault import Lasting, Undo
from kachaka_isaac_sim.sim.simulation import Network, Robot


class _NetworkFault(Lasting):
    needs_client: ClassVar[bool] = True

    def _change(self, robot: Robot, **change: Any) -> Undo:
        network, usual = robot.network, {key: getattr(Network(), key) for key in change}
        network.update(network.value._replace(**change))
        return lambda: network.update(network.value._replace(**usual))


class QuietPolls(_NetworkFault):
    """A long poll that gets no news ends with CANCELLED, at the latest just before its deadline."""

    timeout: Positive = 37.0  # s on the client's clock; real robots take 35 to 40

    def start(self, _: object, robot: Robot) -> Undo:
        return self._change(robot, poll_timeout=self.timeout)


class Latency(_NetworkFault):
    """Every call takes longer."""

    round_trip: Annotated[Positive, Field(le=60)] = 0.3  # s on the client's clock

    def start(self, _: object, robot: Robot) -> Undo:
        return self._change(robot, round_trip=self.round_trip)


class StalledConnection(_NetworkFault):
    """Nothing gets through, not even a ping, and nothing fails."""

    seconds: Positive | None = 10.0

    holds_clock: ClassVar[bool] = True

    def start(self, _: object, robot: Robot) -> Undo:
        return self._change(robot, stalled=True)


class DroppedConnection(_NetworkFault):
    """The socket closes, and every call, open or new, fails with UNAVAILABLE."""

    seconds: Positive | None = 30.0  # as after a real robot's restart

    holds_clock: ClassVar[bool] = True

    def start(self, _: object, robot: Robot) -> Undo:
        return self._change(robot, dropped=True)


class Restarting(DroppedConnection):
    """The same during RestartRobot, which alone causes it."""

    def start(self, _: object, robot: Robot) -> Undo:
        return self._change(robot, restarting=True)
