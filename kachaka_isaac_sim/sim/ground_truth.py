"""What is truly so, for people and tests. The robot's own logic never reads this."""

from typing import Any

from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.sim.simulation import Simulation


def ground_truth(simulation: Simulation, firmware: Firmware) -> dict[str, Any]:
    """Plain JSON values. Call it on the simulation thread."""
    robot, engine = firmware.robot, simulation.engine
    running, cliff = firmware.commands.running.value, robot.safety.cliff.value
    refusal = simulation.gate.standing.get(robot.name)
    return {
        "time": simulation.clock.time,
        "pose": list(robot.truth.pose),
        "velocity": [robot.truth.forward_speed, robot.truth.angular_velocity[2]],
        "collisions": robot.safety.collision_count,
        "errors": [int(code) for code in robot.safety.errors.value],
        "docked_shelf": robot.coupling.shelf_id.value,
        "shelves": {
            shelf.id: list(engine.pose_of(shelf.id)) for shelf in engine.world.ground.site.shelves
        },
        "doors": {name: door.opening for name, door in simulation.movers.doors.items()},
        "movers": {name: list(each.pose) for name, each in simulation.movers.patrollers.items()},
        "battery": robot.battery.level,
        "charging": robot.battery.charging,
        "front_stop": robot.front_stop.state.value._asdict(),
        "cliff": cliff._asdict() | {"over": list(cliff.over)},
        "torch": robot.torches.levels.value._asdict(),
        "command": type(running.command).__name__ if running else "",
        "queued": len(firmware.commands.queued),
        "faults": simulation.faults.active(firmware),
        "refusal": refusal.as_json() if refusal else None,
        "last_speech": robot.speaker.last_speech,
        "sound": robot.speaker.playing,
    }
