"""Puts the standard services on a node, and says which of their features work."""

from typing import Any

from simulation_interfaces.msg import SimulatorFeatures
from simulation_interfaces.srv import GetSimulatorFeatures

from kachaka_isaac_sim.frontends.ros.sim_control.entities import Entities
from kachaka_isaac_sim.frontends.ros.sim_control.playback import Playback
from kachaka_isaac_sim.frontends.ros.sim_control.spawning import Spawning
from kachaka_isaac_sim.frontends.ros.sim_control.worlds import Worlds
from kachaka_isaac_sim.sim.runner import Handle

_FEATURES = """
    SIMULATION_STATE_GETTING SIMULATION_STATE_SETTING SIMULATION_STATE_PAUSE
    STEP_SIMULATION_SINGLE STEP_SIMULATION_MULTIPLE STEP_SIMULATION_ACTION
    SIMULATION_RESET SIMULATION_RESET_STATE SIMULATION_RESET_SPAWNED
    ENTITY_STATE_GETTING ENTITY_STATE_SETTING ENTITY_INFO_GETTING
    ENTITY_TAGS ENTITY_CATEGORIES ENTITY_BOUNDS ENTITY_BOUNDS_BOX
    SPAWNABLES SPAWNING SPAWNING_ENTITIES DELETING
    NAMED_POSES WORLD_INFO_GETTING AVAILABLE_WORLDS
"""


def serve_sim_control(node: Any, handle: Handle, world_name: str) -> None:
    """The node must have its executor already."""
    Worlds(node, handle, Playback(node, handle), world_name)
    Entities(node, handle)
    Spawning(node, handle)
    names = _FEATURES.split() + ([] if handle.firmware.remote_navigator else ["WORLD_LOADING"])
    features = SimulatorFeatures(
        features=sorted(getattr(SimulatorFeatures, name) for name in names),
        custom_info=f"kachaka-sim; a step is {handle.simulation.clock.period:.6g} s",
    )
    node.create_service(
        GetSimulatorFeatures,
        "get_simulator_features",
        lambda *_: GetSimulatorFeatures.Response(features=features),
    )
