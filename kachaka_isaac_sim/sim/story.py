"""What a person beside the robots would notice, in words."""

from typing import NamedTuple

from kachaka_isaac_sim.error_codes import ErrorCode
from kachaka_isaac_sim.feeds import Event
from kachaka_isaac_sim.firmware.commands.model import Outcome, Running
from kachaka_isaac_sim.firmware.firmware import Firmware
from kachaka_isaac_sim.sim.faults.schedule import Struck
from kachaka_isaac_sim.sim.gate.report import Report
from kachaka_isaac_sim.sim.simulation import Simulation


class Remark(NamedTuple):
    time: float
    robot: str
    text: str

    def line(self, with_robot: bool) -> str:
        return f"[{self.time:8.2f} s] {f'{self.robot}: ' * with_robot}{self.text}"


def commentary(simulation: Simulation) -> Event[Remark]:
    remarks: Event[Remark] = Event()

    def on_fault(struck: Struck) -> None:
        failure = struck.problem and f" could not happen: {struck.problem}"
        remarks.emit(Remark(struck.time, struck.robot, f"fault {struck.fault}{failure}"))

    def on_refusal(report: Report) -> None:
        remarks.emit(Remark(report.time, report.robot, f"refused {report.command}: {report.text}"))

    simulation.faults.struck.listen(on_fault)
    simulation.gate.refused.listen(on_refusal)
    for firmware in simulation.robots:
        _follow(firmware, remarks)
    return remarks


def _follow(firmware: Firmware, remarks: Event[Remark]) -> None:
    robot = firmware.robot

    def say(text: str) -> None:
        remarks.emit(Remark(robot.clock.time, robot.name, text))

    def on_running(running: Running | None) -> None:
        if running:
            say(f"{running.id} started: {running.command}")

    def on_finished(outcome: Outcome) -> None:
        failure = outcome.error and f"failed with {outcome.error:d}: {outcome.message}"
        say(f"{outcome.id} {failure or 'succeeded'}")

    def on_errors(errors: tuple[ErrorCode, ...]) -> None:
        say(", ".join(f"{code:d} {code.title_en}" for code in errors) or "resumed")

    firmware.commands.running.listen(on_running)
    firmware.commands.finished.listen(on_finished)
    robot.safety.errors.listen(on_errors)
    robot.safety.collided.listen(lambda collision: say(f"collided with {collision.other}"))
    robot.speaker.spoke.listen(lambda text: say(f"says {text!r}"))
