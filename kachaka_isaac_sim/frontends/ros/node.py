"""The simulator's ROS node: its parts and its threads."""

import importlib.util
import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from kachaka_isaac_sim.config.loading import shipped_path
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.frontends.ros.cameras import publish_cameras
from kachaka_isaac_sim.frontends.ros.commands import CommandAction
from kachaka_isaac_sim.frontends.ros.controls import accept_controls
from kachaka_isaac_sim.frontends.ros.layout import publish_layout
from kachaka_isaac_sim.frontends.ros.messages import NAMESPACE
from kachaka_isaac_sim.frontends.ros.robot_node import Pump, RobotNode
from kachaka_isaac_sim.frontends.ros.sensors import Sensors
from kachaka_isaac_sim.frontends.ros.sim_control import sim_control_problem
from kachaka_isaac_sim.frontends.ros.status import publish_status
from kachaka_isaac_sim.sim.runner import Handle, Runner, StoppedError

_LAST_DOMAIN = 232  # its ports are the highest that UDP has
_SPIN_TIMEOUT = 0.1  # s
_LAST_ANSWERS = 0.3  # s in which the results of aborted goals go out
_LAST_WORK = 0.5  # s that a thread gets to end

_log = logging.getLogger(__name__)


def init_ros() -> None:
    os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    os.environ.setdefault("FASTRTPS_DEFAULT_PROFILES_FILE", str(shipped_path("ros/fastdds.xml")))
    domain = os.environ.get("ROS_DOMAIN_ID") or "0"
    if not domain.isdecimal() or int(domain) > _LAST_DOMAIN:
        raise InputError(f"ROS_DOMAIN_ID is {domain!r}; make it 0 to {_LAST_DOMAIN}, or unset it")
    try:
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS cannot start ({error}); check the ROS_* variables") from None


@contextmanager
def ros_front_end(runner: Runner, world_name: str) -> Iterator[None]:
    """Enter it before the runner runs, and leave it after the runner has stopped."""
    init_ros()
    executor, stopping = SingleThreadedExecutor(), threading.Event()
    count = len(runner.simulation.robots)
    names = (
        [f"{NAMESPACE}_{number}" for number in range(1, count + 1)] if count > 1 else [NAMESPACE]
    )
    nodes = [rclpy.create_node("simulator", namespace=name) for name in names]

    def spin() -> None:
        while not stopping.is_set():
            executor.spin_once(_SPIN_TIMEOUT)

    works, actions = [spin], []
    for index, (node, name) in enumerate(zip(nodes, names, strict=True)):
        executor.add_node(node)
        handle = RobotNode(node, runner, index, f"{name[1:]}/" if count > 1 else "", stopping)
        works += [pump.run for pump in _connect(handle)]
        actions.append(CommandAction(handle, executor))
        _log.info(
            "ROS node %s, domain %d", node.get_fully_qualified_name(), node.context.get_domain_id()
        )
    if problem := sim_control_problem():
        _log.info("running without ROS's standard simulator services: %s", problem)
    else:
        from kachaka_isaac_sim.frontends.ros.sim_control.services import serve_sim_control

        nodes.append(rclpy.create_node("sim_control"))
        executor.add_node(nodes[-1])
        serve_sim_control(nodes[-1], Handle(runner, 0), world_name)
    if all(map(importlib.util.find_spec, ("rmf_door_msgs", "rmf_lift_msgs"))):
        from kachaka_isaac_sim.frontends.ros.building import Building

        nodes.append(rclpy.create_node("building"))
        executor.add_node(nodes[-1])
        Building(nodes[-1], Handle(runner, 0))
    else:
        _log.info("running without Open-RMF's lift and door topics: its messages are not installed")
    threads = [
        threading.Thread(target=_keep_running, args=[work, stopping], name="ros", daemon=True)
        for work in works
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join(_LAST_WORK)
        if sum(bool(action.abort_all()) for action in actions):
            until = time.monotonic() + _LAST_ANSWERS
            while time.monotonic() < until:
                with suppress(StoppedError):
                    executor.spin_once(_SPIN_TIMEOUT)
        for node in nodes:
            node.destroy_node()  # which frees the shared memory of DDS
        rclpy.shutdown()


def _connect(handle: RobotNode) -> tuple[Pump, Pump]:
    light, heavy = Pump(handle), Pump(handle)  # the second waits for the simulation thread
    Sensors(handle, light)
    publish_layout(handle, light)
    publish_status(handle, light, heavy)
    publish_cameras(handle, heavy)
    accept_controls(handle)
    if navigator := handle.firmware.remote_navigator:
        from kachaka_isaac_sim.frontends.ros.nav2.goals import Nav2Goals
        from kachaka_isaac_sim.frontends.ros.nav2.localizer import Localizer

        Nav2Goals(handle, navigator, light)
        Localizer(handle)
    return light, heavy


def _keep_running(work: Callable[[], None], stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            work()
        except StoppedError:
            return
        except Exception:
            _log.exception("the ROS node failed at something, and goes on")
            stopping.wait(_SPIN_TIMEOUT)
