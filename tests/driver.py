"""Short ways to work a `Simulator`. They use only its public API and the official client."""

import functools
import json

import grpc
import numpy as np
from kachaka_api import pb2
from kachaka_api.base import MAX_ANGULAR_VELOCITY, MAX_LINEAR_VELOCITY

from tests.frontends.grpc.transforms import map_from, read_tree
from tests.poses import Pose

PERIOD = 1 / 30  # s, of the control loop
ON_CHARGER = (-2.78, 0, 0)  # in the built-in room

_DEPART_FROM_CHARGER = b"\xba\x01\x00"  # the installed client has no field for this command


def after(reply):
    """The request that waits for what follows `reply`."""
    return pb2.GetRequest(metadata=reply.metadata)


def failure(result):
    return None if result.success else result.error_code


def await_reply(rpc, condition):
    """Long-polls `rpc` until a reply meets `condition`."""
    reply = rpc(pb2.GetRequest())
    while not condition(reply):
        reply = rpc(after(reply))
    return reply


def call_control(address, method, **arguments):
    with grpc.insecure_channel(address) as channel:
        call = channel.unary_unary(f"/kachaka_sim.Control/{method}")
        return json.loads(call(json.dumps(arguments).encode()))


def command_message(name, *values, **fields):
    """`values` are the command's first fields, in the order of the API."""
    if name == "depart_from_charger":
        return pb2.Command.FromString(_DEPART_FROM_CHARGER)
    key = f"{name}_command"
    names = [field.name for field in pb2.Command.DESCRIPTOR.fields_by_name[key].message_type.fields]
    return pb2.Command(**{key: dict(zip(names[: len(values)], values, strict=True), **fields)})


class RobotDriver:
    """One robot, with all the members of its `SimulatedRobot`."""

    def __init__(self, robot):
        self._robot, self.stub = robot, robot.client.stub

    def __getattr__(self, name):
        return getattr(self._robot, name)

    @property
    def pose(self):
        return Pose(*self.state()["pose"])

    @property
    def believed_pose(self):
        pose = self.client.get_robot_pose()
        return Pose(pose.x, pose.y, pose.theta)

    @property
    def speed(self):
        return self.state()["velocity"][0]

    @property
    def at_rest(self):
        linear, angular = self.state()["velocity"]
        return abs(linear) + 0.1 * abs(angular) < 0.00135  # m/s at either wheel

    @property
    def collisions(self):
        return self.state()["collisions"]

    @property
    def errors(self):
        return self.state()["errors"]

    @property
    def is_busy(self):
        state = self.state()
        return bool(state["command"] or state["queued"])

    @property
    def results(self):
        """The error code of each command that has ended, or None for a success."""
        return [failure(entry) for entry in self.client.get_history_list()]

    def shelf_pose(self, shelf_id):
        return Pose(*self.state()["shelves"][shelf_id])

    def believe(self, x, y, yaw):
        assert self.client.set_robot_pose({"x": x, "y": y, "theta": yaw}).success

    def odometry(self, wheels_only=False):
        read = self.client.get_ros_wheel_odometry if wheels_only else self.client.get_ros_odometry
        pose = read().pose.pose
        yaw = 2 * np.arctan2(pose.orientation.z, pose.orientation.w)
        return Pose(pose.position.x, pose.position.y, yaw)

    def scan_points(self):
        """The x and the y of the latest scan's echoes, in the robot's frame."""
        scan = self.client.get_ros_laser_scan()
        ranges = np.array(scan.ranges)
        angles = scan.angle_min + scan.angle_increment * np.arange(len(ranges))
        points = np.stack((ranges * np.cos(angles), ranges * np.sin(angles)))[:, ranges > 0]
        return self._base_from_laser[:2, :2] @ points + self._base_from_laser[:2, 3:]

    @functools.cached_property
    def _base_from_laser(self):
        tree = read_tree(self.stub)
        return np.linalg.inv(map_from(tree, "base_link")) @ map_from(tree, "laser_frame")

    def request(self, name, *values, lock_on_end=0, **keys):
        """Sends a command, and returns the reply. `keys` are its fields, or the request's."""
        known = pb2.StartCommandRequest.DESCRIPTOR.fields_by_name
        options = {key: keys.pop(key) for key in list(keys) if key in known}
        if lock_on_end:
            options["lock_on_end"] = {"duration_sec": lock_on_end}
        command = command_message(name, *values, **keys)
        return self.stub.StartCommand(pb2.StartCommandRequest(command=command, **options))

    def start(self, *command, **keys):
        """Returns the id of a command that must be accepted."""
        reply = self.request(*command, **keys)
        assert failure(reply.result) is None
        return reply.command_id

    def send_velocity(self, linear, angular):
        """Unlike the client's own method, it does not turn manual mode on."""
        request = pb2.SetRobotVelocityRequest(
            linear=linear / MAX_LINEAR_VELOCITY, angular=angular / MAX_ANGULAR_VELOCITY
        )
        return self.stub.SetRobotVelocity(request).result


class Driver(RobotDriver):
    """A simulator and its first robot. Those methods that let time pass need a held clock."""

    def __init__(self, simulator):
        super().__init__(simulator)
        self.robots = [self, *map(RobotDriver, simulator.robots[1:])]

    def until(self, condition, limit=400, every=PERIOD):
        """Returns the simulated seconds that it took."""
        start = self.time
        while not condition():
            assert self.time - start < limit, "it never happened"
            self.step(every)
        return self.time - start

    def finish(self, every=0.5):
        """Steps until the robot is idle, and returns the last error code, or None."""
        self.until(lambda: not self.is_busy, every=every)
        return self.results[-1]

    def do(self, *command, every=0.5, **keys):
        self.start(*command, **keys)
        return self.finish(every)

    def trace(self, command, probe, every=PERIOD):
        """What `probe` gives after each step of a command that must succeed."""
        self.start(*command)
        values = []
        while self.is_busy:
            self.step(every)
            values.append(probe())
        assert self.results[-1] is None
        return values

    def drive(self, linear, angular, seconds, every=0.2):
        """Sends a manual velocity again and again, as a teleop program does."""
        self.client.set_manual_control_enabled(True)
        end = self.time + seconds
        while (left := end - self.time) > PERIOD / 2:
            self.send_velocity(linear, angular)
            self.step(min(every, left))

    def times_of(self, words):
        """When the story told something with those words in it."""
        return [float(line[1:].split()[0]) for line in self.story() if words in line]
