"""A user's node: real rclpy in this process, talking DDS to a simulator in another."""

import json
import queue
import threading
from contextlib import contextmanager

import rclpy
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from kachaka_interfaces.action import ExecKachakaCommand
from kachaka_interfaces.msg import KachakaCommand

SENSOR = qos_profile_sensor_data
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def seconds(stamp):
    return stamp.sec + stamp.nanosec / 1e9


def wait(future):
    done = threading.Event()
    future.add_done_callback(lambda _: done.set())
    while not future.done():
        done.wait(0.05)
    return future.result()


def wait_until(condition):
    """For what DDS announces with no event. The test's timeout ends an endless wait."""
    pause = threading.Event()
    while not (value := condition()):
        pause.wait(0.02)
    return value


class Inbox:
    def __init__(self, convert):
        self._queue, self._convert = queue.Queue(), convert

    def put(self, message):
        self._queue.put(self._convert(message))

    def next(self, condition=lambda _: True):
        while not condition(message := self._queue.get()):
            pass
        return message

    def take(self, count):
        return [self.next() for _ in range(count)]


class Probe:
    def __init__(self, domain):
        self.context = rclpy.Context()
        rclpy.init(
            context=self.context, domain_id=domain, signal_handler_options=SignalHandlerOptions.NO
        )
        self.node = rclpy.create_node("probe", namespace="/kachaka", context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self._action = ActionClient(self.node, ExecKachakaCommand, "kachaka_command/execute")
        self._clients, self._stopping = {}, False
        self._thread = threading.Thread(target=self._spin)
        self._thread.start()

    def _spin(self):
        while not self._stopping:
            self.executor.spin_once(0.05)

    def close(self):
        self._stopping = True
        self._thread.join()
        self._action.destroy()
        self.node.destroy_node()
        rclpy.shutdown(context=self.context)

    def in_executor(self, function):
        return wait(self.executor.create_task(function))

    def subscribe(self, kind, topic, qos=SENSOR, convert=lambda message: message):
        inbox = Inbox(convert)
        inbox.subscription = self.node.create_subscription(kind, topic, inbox.put, qos)
        wait_until(inbox.subscription.get_publisher_count)
        return inbox

    def unsubscribe(self, inbox):
        self.in_executor(lambda: self.node.destroy_subscription(inbox.subscription))

    def json(self, topic, qos=LATCHED):
        return self.subscribe(String, f"sim/{topic}", qos, lambda message: json.loads(message.data))

    def publisher(self, kind, topic, qos=10):
        publisher = self.node.create_publisher(kind, topic, qos)
        wait_until(publisher.get_subscription_count)
        return publisher

    @contextmanager
    def sending(self, kind, topic, message):
        """Again and again, as a controller does."""
        publisher = self.publisher(kind, topic)
        timer = self.node.create_timer(0.02, lambda: publisher.publish(message))
        yield
        timer.cancel()

    def start_call(self, kind, service, **request):
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
        self._clients[service].wait_for_service()
        return self._clients[service].call_async(kind.Request(**request))

    def call(self, kind, service, **request):
        return wait(self.start_call(kind, service, **request))

    def send(self, command_type, cancel_all=False, tts_on_success="", **fields):
        self._action.wait_for_server()
        command = KachakaCommand(command_type=command_type, **fields)
        goal = ExecKachakaCommand.Goal(
            kachaka_command=command, cancel_all=cancel_all, tts_on_success=tts_on_success
        )
        return wait(self._action.send_goal_async(goal))

    def do(self, command_type, **fields):
        return wait(self.send(command_type, **fields).get_result_async()).result

    def deliver(self):
        return self.do(
            1,
            move_shelf_command_target_shelf_id="S01",
            move_shelf_command_destination_location_id="L01",
            move_shelf_command_undock_on_destination=True,
        )


def pose_fields(x, y, yaw):
    return {f"move_to_pose_command_{k}": float(v) for k, v in {"x": x, "y": y, "yaw": yaw}.items()}
