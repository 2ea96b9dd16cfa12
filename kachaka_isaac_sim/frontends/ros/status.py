"""The battery, the errors, and the `sim/` topics that tell what only a simulator knows."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from sensor_msgs.msg import BatteryState
from std_msgs.msg import ColorRGBA, String
from visualization_msgs.msg import Marker, MarkerArray

from kachaka_isaac_sim.error_codes import ErrorCode
from kachaka_isaac_sim.firmware import frames
from kachaka_isaac_sim.frontends.ros import messages
from kachaka_isaac_sim.frontends.ros.messages import LATCHED, SENSOR, reliable
from kachaka_isaac_sim.frontends.ros.robot_node import Pump, RobotNode
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.models.bodies import shelf_body
from kachaka_isaac_sim.scene.models.materials import material_named
from kachaka_isaac_sim.sim.gate.gate import Gate
from kachaka_isaac_sim.sim.gate.report import Report
from kachaka_isaac_sim.systems.robot import battery
from kachaka_isaac_sim.systems.robot.cameras import Exposure
from kachaka_isaac_sim.systems.robot.contacts import Collision

_LEVELS = {"Ignore": DiagnosticStatus.OK, "Warn": DiagnosticStatus.WARN}


def publish_status(handle: RobotNode, pump: Pump, slow_pump: Pump) -> None:
    robot, hardware, publisher = handle.base, handle.hardware, handle.node.create_publisher
    version = String(data=handle.config.identity.software_version)
    publisher(String, "robot_info/version", LATCHED).publish(version)
    charge = publisher(BatteryState, "robot_info/battery_state", SENSOR)
    diagnostics = publisher(DiagnosticArray, "diagnostics/error_status", reliable(10))
    speech = publisher(String, "sim/speech", reliable(10))
    truth = publisher(String, "sim/ground_truth", reliable(10))

    def json_topic(name: str, qos: Any, convert: Callable[[Any], object]) -> Callable[[Any], None]:
        topic = publisher(String, f"sim/{name}", qos)
        return lambda value: topic.publish(String(data=json.dumps(convert(value))))

    def diagnose(_: object) -> None:
        diagnostics.publish(_diagnostics(robot.safety.errors.value, handle.simulation.clock.time))

    def tell_truth(_: object) -> None:
        if truth.get_subscription_count():
            state = handle.call(lambda: handle.simulation.ground_truth(handle.robot))
            truth.publish(String(data=json.dumps(state)))

    pump.follow(hardware.battery.state, lambda state: charge.publish(_battery(state)))
    pump.follow(robot.safety.errors, diagnose)
    pump.follow(hardware.battery.state, diagnose)  # once a second, as the topic is not latched
    pump.follow(robot.safety.errors, json_topic("errors", LATCHED, list))
    for name, feed in (
        ("cliff", robot.safety.cliff),
        ("torch", hardware.torches.levels),
        ("front_stop/state", robot.front_stop.state),
    ):
        state_feed: Any = feed
        pump.follow(state_feed, json_topic(name, LATCHED, lambda state: state._asdict()))
    pump.relay(hardware.collisions.collided, json_topic("collision", reliable(10), _collision))
    tell_refusal = json_topic("sweep_gate/refusal", reliable(10), Report.as_json)
    pump.relay(
        handle.simulation.system(Gate).refused,
        lambda report: tell_refusal(report) if report.robot == robot.name else None,
    )
    pump.relay(robot.speaker.spoke, lambda text: speech.publish(String(data=text)))
    slow_pump.follow(hardware.cameras.exposure, tell_truth)
    if handle.is_first:
        slow_pump.follow(hardware.cameras.exposure, ShelfMarkers(handle).publish)


def _collision(collision: Collision) -> dict[str, object]:
    time, count, other, pose = collision
    return {"stamp": time, "count": count, "with": other, "pose": list(pose)}


def _battery(state: battery.BatteryState) -> Any:
    charging = BatteryState.POWER_SUPPLY_STATUS_CHARGING
    message = BatteryState(
        voltage=-1.0,
        percentage=state.level / 100,
        power_supply_status=charging
        if state.charging
        else BatteryState.POWER_SUPPLY_STATUS_DISCHARGING,
    )
    if details := state.details:
        message.header.stamp = messages.stamp(state.time)
        for name, value in details._asdict().items():
            setattr(message, name, value)
        message.design_capacity, message.present = details.capacity, True
    return message


def _diagnostics(errors: Sequence[ErrorCode], time: float) -> Any:
    statuses = [
        DiagnosticStatus(
            level=_LEVELS.get(code.severity, DiagnosticStatus.ERROR),
            name=f"{code:d}",
            message=code.title_en,
            values=[KeyValue(key=key, value=str(value)) for key, value in code.entry().items()],
        )
        for code in errors
    ]
    return DiagnosticArray(header=messages.header(time, ""), status=statuses)


_Placed = dict[str, tuple[str, Pose]]  # by id: the frame, and the pose in it


class ShelfMarkers:
    def __init__(self, handle: RobotNode) -> None:
        self._robot, self._own_frame = handle.base, handle.frame(frames.FOOTPRINT)
        self._simulation = handle.simulation
        self._parts = [p for p in shelf_body(handle.config.shelf, "", Pose()).parts if p.collides]
        self._publisher = handle.node.create_publisher(
            MarkerArray, "/shelf_markers", messages.LATCHED
        )
        self._shown: _Placed | None = None

    def publish(self, exposure: Exposure) -> None:
        """A towed shelf is fixed to the robot's frame, so it needs no news until it is let go."""
        towed, placed = self._robot.carried, {}
        shelves = [shelf.id for shelf in self._robot.memory.shelves.value]
        shelves += [body.name for body in self._simulation.world.unregistered_shelves]
        for shelf_id in shelves:
            if shelf_id == towed:
                placed[shelf_id] = (self._own_frame, Pose())
            elif pose := exposure.poses.get(shelf_id):
                placed[shelf_id] = (frames.MAP, Pose(*(round(value, 3) for value in pose.planar)))
        if placed == self._shown:
            return
        self._shown = placed
        markers = [Marker(action=Marker.DELETEALL)]
        for shelf_id, (frame, pose) in placed.items():
            for index, part in enumerate(self._parts):
                red, green, blue = (
                    channel / 255 for channel in material_named(part.material).colour
                )
                marker = Marker(
                    header=messages.header(0.0, frame),  # time 0 means the latest transform
                    ns=shelf_id,
                    id=index,
                    type=Marker.CUBE,
                    pose=messages.pose_message(
                        pose.compose(Pose(*part.centre[:2])), part.centre[2]
                    ),
                    scale=messages.vector(part.size),
                    color=ColorRGBA(r=red, g=green, b=blue, a=1.0),
                    frame_locked=True,
                )
                markers.append(marker)
        self._publisher.publish(MarkerArray(markers=markers))
