"""An action server in Nav2's place. A goal's y says what it does; it drives only along x."""

import json
import os
import threading

import rclpy
from geometry_msgs.msg import Twist, Vector3
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import MultiThreadedExecutor
from std_msgs.msg import String

ARRIVE, ABORT, STALL, DIE = 0.0, 0.1, 0.2, 0.3


def main():
    rclpy.init()
    node, truth = rclpy.create_node("small_nav2"), {}
    velocity = node.create_publisher(Twist, "/kachaka/sim/autonomous/cmd_vel", 10)
    node.create_subscription(
        String, "/kachaka/sim/ground_truth", lambda m: truth.update(json.loads(m.data)), 1
    )

    def execute(handle):
        goal, pause = handle.request.pose.pose.position, threading.Event()
        print("accepted", flush=True)
        while not pause.wait(0.05):
            handle.publish_feedback(NavigateToPose.Feedback())
            if handle.is_cancel_requested:
                print("cancelled", flush=True)
                handle.canceled()
                break
            if goal.y == DIE:
                os._exit(1)
            if goal.y == ABORT:
                handle.abort()
                return NavigateToPose.Result(error_code=208)
            if goal.y == ARRIVE and truth:
                if (left := goal.x - truth["pose"][0]) < 0.08:
                    handle.succeed()
                    break
                velocity.publish(Twist(linear=Vector3(x=min(left, 2.0))))
        return NavigateToPose.Result()

    options = {
        "cancel_callback": lambda _: CancelResponse.ACCEPT,
        "callback_group": ReentrantCallbackGroup(),
    }
    ActionServer(node, NavigateToPose, "/navigate_to_pose", execute, **options)
    rclpy.spin(node, MultiThreadedExecutor(3))


if __name__ == "__main__":
    main()
