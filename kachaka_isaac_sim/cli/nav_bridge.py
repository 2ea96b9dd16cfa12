"""`kachaka-sim nav-bridge`, which the launch files start."""

import click

from kachaka_isaac_sim.errors import InputError


@click.command()
@click.option("--real-robot", is_flag=True, help="Serve the official bridge, not the simulator.")
def nav_bridge(real_robot: bool) -> None:
    """Pass topics between a Kachaka and Nav2 or slam_toolbox."""
    from kachaka_isaac_sim.frontends.ros import ros_problem

    if problem := ros_problem(nav2=False):
        raise InputError(f"nav-bridge: {problem}")
    from kachaka_isaac_sim.frontends.ros.nav_bridge import run_nav_bridge

    run_nav_bridge(real_robot)
