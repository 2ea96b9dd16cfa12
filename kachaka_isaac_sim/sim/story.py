"""What a person beside the robots would notice, in words."""

import dataclasses
from typing import Literal, NamedTuple

from kachaka_isaac_sim.config.values import snake_name
from kachaka_isaac_sim.error_codes import ErrorCode
from kachaka_isaac_sim.feeds import Event
from kachaka_isaac_sim.firmware.commands.model import Command, MoveShelf, Outcome, Running
from kachaka_isaac_sim.sim.faults.schedule import FaultSchedule, FaultStart
from kachaka_isaac_sim.sim.gate.gate import Gate
from kachaka_isaac_sim.sim.gate.report import Report
from kachaka_isaac_sim.sim.simulation import Robot, Simulation
from kachaka_isaac_sim.systems.robot.contacts import Collision

Kind = Literal[
    "started", "succeeded", "failed", "error", "resumed", "collided", "said", "fault", "refused"
]


class Remark(NamedTuple):
    time: float
    robot: str
    text: str  # for a log, which names a command by its id
    kind: Kind
    words: str = ""  # the same for a reader who sees no other line; or nothing, if `text` will do
    subject: str = ""  # the name of the command or the fault, what was hit, or what was said
    codes: tuple[int, ...] = ()
    command_id: str = ""
    command: str = ""  # as `spelled`
    place: tuple[float, float] | None = None  # of the trouble, if not where the robot stands
    against: str = ""  # the body that was in the way

    @property
    def is_trouble(self) -> bool:
        return self.kind in ("failed", "error", "collided", "refused")

    def line(self, with_robot: bool) -> str:
        return f"[{self.time:8.2f} s] {f'{self.robot}: ' * with_robot}{self.text}"


def spelled(command: Command) -> str:
    """Its name in the official client, and the arguments that are not at their defaults."""
    given = {
        field.name: value
        for field in dataclasses.fields(command)
        if (value := getattr(command, field.name)) != field.default
    }
    words = [
        name if value is True else f"{value:.4g}" if isinstance(value, float) else str(value)
        for name, value in given.items()
    ]
    if isinstance(command, MoveShelf):
        words[:2] = [" to ".join(words[:2])]
    return f"{snake_name(type(command))} {', '.join(words)}".rstrip()


def commentary(simulation: Simulation) -> Event[Remark]:
    remarks: Event[Remark] = Event()

    def on_fault(start: FaultStart) -> None:
        text = f"fault {start.fault}{start.problem and ' could not happen: '}{start.problem}"
        remarks.emit(Remark(start.time, start.robot, text, "fault", subject=start.fault))

    def on_refusal(report: Report) -> None:
        text = f"refused {report.command}: {report.text}"
        remarks.emit(Remark(report.time, report.robot, text, "refused"))

    simulation.system(FaultSchedule).started.listen(on_fault)
    simulation.system(Gate).refused.listen(on_refusal)
    for robot in simulation.robots:
        _follow(robot, remarks)
    return remarks


def _follow(robot: Robot, remarks: Event[Remark]) -> None:

    def remark(kind: Kind, text: str) -> Remark:
        return Remark(robot.base.clock.time, robot.name, text, kind)

    def of_command(kind: Kind, job: Running | Outcome, text: str, words: str) -> Remark:
        return remark(kind, f"{job.id} {text}")._replace(
            words=f"{spelled(job.command)} {words}",
            subject=snake_name(type(job.command)),
            command_id=job.id,
            command=spelled(job.command),
        )

    def on_running(running: Running | None) -> None:
        if running:
            remarks.emit(of_command("started", running, f"started: {running.command}", "started"))

    def on_finished(outcome: Outcome) -> None:
        if not outcome.error:
            remarks.emit(of_command("succeeded", outcome, "succeeded", "succeeded"))
            return
        text = f"failed with {outcome.error:d}: {robot.failure.text_of(outcome)}"
        failed = of_command("failed", outcome, text, text)
        against = robot.failure.obstacle if outcome.place else ""
        remarks.emit(
            failed._replace(codes=(int(outcome.error),), place=outcome.place, against=against)
        )

    def on_errors(errors: tuple[ErrorCode, ...]) -> None:
        text = ", ".join(f"{code:d} {code.title_en}" for code in errors)
        told = remark("error", text) if errors else remark("resumed", "resumed")
        remarks.emit(told._replace(codes=tuple(map(int, errors))))

    def on_collision(hit: Collision) -> None:
        told = remark("collided", f"collided with {hit.other}")
        remarks.emit(told._replace(subject=hit.other, against=hit.other))

    robot.commands.running.listen(on_running)
    robot.commands.finished.listen(on_finished)
    robot.base.safety.errors.listen(on_errors)
    robot.hardware.collisions.collided.listen(on_collision)
    robot.base.speaker.spoke.listen(
        lambda text: remarks.emit(remark("said", f"says {text!r}")._replace(subject=text))
    )
