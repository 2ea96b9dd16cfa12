"""What a person beside the robots would notice, in words."""

from typing import NamedTuple

from kachaka_isaac_sim.error_codes import ErrorCode
from kachaka_isaac_sim.feeds import Event
from kachaka_isaac_sim.firmware.commands.model import Outcome, Running
from kachaka_isaac_sim.sim.faults.schedule import FaultSchedule, FaultStart
from kachaka_isaac_sim.sim.gate.gate import Gate
from kachaka_isaac_sim.sim.gate.report import Report
from kachaka_isaac_sim.sim.simulation import Robot, Simulation


class Remark(NamedTuple):
    time: float
    robot: str
    text: str

    def line(self, with_robot: bool) -> str:
        return f"[{self.time:8.2f} s] {f'{self.robot}: ' * with_robot}{self.text}"


def commentary(simulation: Simulation) -> Event[Remark]:
    remarks: Event[Remark] = Event()

    def on_fault(start: FaultStart) -> None:
        failure = start.problem and f" could not happen: {start.problem}"
        remarks.emit(Remark(start.time, start.robot, f"fault {start.fault}{failure}"))

    def on_refusal(report: Report) -> None:
        remarks.emit(Remark(report.time, report.robot, f"refused {report.command}: {report.text}"))

    simulation.system(FaultSchedule).started.listen(on_fault)
    simulation.system(Gate).refused.listen(on_refusal)
    for robot in simulation.robots:
        _follow(robot, remarks)
    return remarks


def _follow(robot: Robot, remarks: Event[Remark]) -> None:

    def say(text: str) -> None:
        remarks.emit(Remark(robot.base.clock.time, robot.name, text))

    def on_running(running: Running | None) -> None:
        if running:
            say(f"{running.id} started: {running.command}")

    def on_finished(outcome: Outcome) -> None:
        text = robot.failure.text_of(outcome)
        failure = outcome.error and f"failed with {outcome.error:d}: {text}"
        say(f"{outcome.id} {failure or 'succeeded'}")

    def on_errors(errors: tuple[ErrorCode, ...]) -> None:
        say(", ".join(f"{code:d} {code.title_en}" for code in errors) or "resumed")

    robot.commands.running.listen(on_running)
    robot.commands.finished.listen(on_finished)
    robot.base.safety.errors.listen(on_errors)
    robot.hardware.collisions.collided.listen(
        lambda collision: say(f"collided with {collision.other}")
    )
    robot.base.speaker.spoke.listen(lambda text: say(f"says {text!r}"))
