"""Several robots in the hall of `write_layout`."""

from tests.layouts import write_layout
from tests.poses import assert_near


def fleet(folder, spawns, more=""):
    robots = ", ".join(f"{{at: {list(spawn)}}}" for spawn in spawns)
    return write_layout(folder, f"{more}\nrobots: [{robots}]\n")


def do_all(sim, commands, watch=lambda: None):
    """Starts them at once, a robot each, and returns their errors."""
    robots = sim.robots[: len(commands)]
    for robot, command in zip(robots, commands, strict=True):
        robot.start(*command)
    sim.until(lambda: watch() or not any(robot.is_busy for robot in robots), every=0.5)
    assert [robot.collisions for robot in robots] == [0] * len(robots)
    return [robot.results[-1] for robot in robots]


def assert_all_arrive(sim, goals, watch=lambda: None):
    assert do_all(sim, [("move_to_pose", *goal) for goal in goals], watch) == [None] * len(goals)
    for robot, goal in zip(sim.robots, goals, strict=False):
        assert_near(robot.pose, goal)
