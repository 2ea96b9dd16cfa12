"""ROS's standard simulator services: `simulation_interfaces`, as Jazzy has it."""

import importlib


def sim_control_problem() -> str:
    """Why the modules here cannot be imported, or nothing."""
    try:
        services = importlib.import_module("simulation_interfaces.srv")
    except ImportError:
        return "simulation_interfaces is not installed"
    if not hasattr(services, "SpawnEntities") or not hasattr(services.SpawnEntity.Request, "uri"):
        return "simulation_interfaces is not Jazzy's, of version 1.5 or later"
    return ""
