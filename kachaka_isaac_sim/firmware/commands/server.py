"""Queues commands, runs them one at a time and reports how each ended."""

import collections
import dataclasses
import itertools
import logging
from contextlib import closing
from typing import NamedTuple

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.feeds import Event, Feed
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.firmware.commands.executor import Executor
from kachaka_isaac_sim.firmware.commands.model import Command, Order, Outcome, Running
from kachaka_isaac_sim.firmware.drive import Velocity
from kachaka_isaac_sim.firmware.legs import RefusedError
from kachaka_isaac_sim.firmware.navigation import moves
from kachaka_isaac_sim.firmware.navigation.navigator import Navigator, Task
from kachaka_isaac_sim.firmware.teleop import STILL

_log = logging.getLogger(__name__)

_LATELY = 2.0  # s


class _Job(NamedTuple):
    id: str
    order: Order
    gives_way: bool  # any other command cancels it


class _Active(NamedTuple):
    job: _Job
    task: Task[None]
    start_time: float


class CommandServer:
    def __init__(self, robot: MobileBase, navigator: Navigator) -> None:
        self._robot, self._config = robot, robot.config.commands
        self._executor = Executor(robot, navigator)
        self._numbers = itertools.count(1)
        self._queue: collections.deque[_Job] = collections.deque()
        self._active: _Active | None = None
        self._locked_until: int | None = None
        self._failure: RobotError | None = None
        self._is_held = False  # the active command is the one that stays pending
        # A real robot's misbehaviour, which faults switch on:
        self.is_stuck = False  # a move stands still; ending that command ends this
        self.holds_pending = False  # the next command does not begin; ending it ends this
        self.results_to_lose = self.results_to_replace = 0
        self._loses_preempted = False
        self._pending_time = 0.0  # s for which a new command does not show as running
        self.moving = False  # whether a command is moving the robot, not speaking or locked

        self.running: Feed[Running | None] = Feed(None)
        self.shown: Feed[Running | None] = Feed(None)  # that, or one that is held pending
        self.history: Feed[tuple[Outcome, ...]] = Feed(())
        self.finished: Event[Outcome] = Event()  # emitted before `running` moves on
        self.replacing: Event[Outcome] = Event()  # follows each outcome that `is_replaced`
        self.dropped: Event[tuple[str, ...]] = Event()  # at each reset: the ids that get no outcome
        self.running.listen(self.shown.publish)
        robot.safety.pause_began.listen(self._end_all_for_pause)

    @property
    def is_busy(self) -> bool:
        return self._active is not None

    @property
    def is_working(self) -> bool:
        """Whether a command runs that will end by itself."""
        return self.is_busy and not (self.is_stuck or self._is_held)

    @property
    def active_id(self) -> str:
        """Of the command that has its turn, even if it does not yet show as running."""
        return self._active.job.id if self._active else ""

    @property
    def is_locked(self) -> bool:
        return self._locked_until is not None

    @property
    def queued(self) -> list[Running]:
        return [Running(job.id, job.order.command) for job in self._queue]

    def start(self, order: Order, gives_way: bool = False) -> str:
        """Returns the command's id. Raises RobotError, and changes nothing, if it is refused."""
        order.validate(self._robot.memory)
        if self._robot.safety.paused and not self._config.accept_while_paused:
            raise RobotError(ErrorCode.PAUSED)
        if order.cancel_all or (self._active and self._active.job.gives_way):
            self._end_all(ErrorCode.CANCELLED, is_lost=self._loses_preempted)
        if len(self._queue) >= self._config.queue_length:
            raise RobotError(ErrorCode.QUEUE_FULL)
        job = _Job(self._new_id(), order, gives_way)
        deferred = sum(waiting.order.deferrable for waiting in self._queue)
        self._queue.insert(len(self._queue) - (0 if order.deferrable else deferred), job)
        self._start_next()
        return job.id

    def cancel(self) -> Command | None:
        """End the running command, and return it. Those in the queue go on."""
        if self._active is None:
            return None
        command = self._active.job.order.command
        self._finish(RobotError(ErrorCode.CANCELLED))
        self._start_next()
        return command

    def cancel_by_id(self, command_id: str) -> None:
        """Whether it runs or waits. One that has ended is left alone."""
        if self._active and self._active.job.id == command_id:
            self.cancel()
        for job in [job for job in self._queue if job.id == command_id]:
            self._queue.remove(job)
            self._report(job, RobotError(ErrorCode.CANCELLED), self._robot.clock.time)

    def cancel_all(self) -> None:
        self._end_all(ErrorCode.CANCELLED)
        self._start_next()

    def fail_move(self, error: RobotError, kind: type[Command] = model.MovingCommand) -> None:
        """Have the running command brake and fail, if it is a move of that kind."""
        if self._active and isinstance(self._active.job.order.command, kind):
            self._failure = error

    def set_stuck(self, stuck: bool) -> None:
        self.is_stuck = stuck

    def lose_results(self, count: int) -> None:
        self.results_to_lose = count

    def replace_results(self, count: int) -> None:
        self.results_to_replace = count

    def lose_preempted_results(self, lose: bool) -> None:
        self._loses_preempted = lose

    def hold_pending(self, hold: bool) -> None:
        self.holds_pending = hold

    def set_pending_time(self, seconds: float) -> None:
        self._pending_time = seconds

    def proceed(self) -> None:
        if self._locked_until is None:
            raise RobotError(ErrorCode.NOT_LOCKED)
        self._locked_until = 0

    def advance(self) -> Velocity | None:
        """The velocity that the running command wants for this control period, if one runs."""
        if self._active is None:
            return None
        try:
            return next(self._active.task)
        except StopIteration:
            self._finish(None)
        except RobotError as error:
            self._finish(error)
        except Exception:
            _log.exception("%s failed inside the simulator", self._active.job.id)
            self._finish(RobotError(ErrorCode.INTERNAL))
        self._start_next()
        return STILL

    def reset(self) -> None:
        jobs = [self._active.job, *self._queue] if self._active else []
        self._release()
        self._queue.clear()
        self.history.update(())
        self.dropped.emit(tuple(job.id for job in jobs))
        self._show_idle()

    def _new_id(self) -> str:
        return f"command-{next(self._numbers):06}"

    def _show_idle(self) -> None:
        self.running.update(None)
        self.shown.update(None)

    def _start_next(self) -> None:
        if self._active is None and self._queue:
            job = self._name_carried_shelf(self._queue.popleft())
            pending, self._is_held = self._pending_time, self.holds_pending
            self._active = _Active(job, self._run(job, pending), self._robot.clock.time)
            if self._is_held:
                self.running.update(None)
                self.shown.publish(Running(job.id, job.order.command, is_pending=True))
            elif pending:
                self._show_idle()
            else:
                self._begin(job)
        elif self._active is None:
            self._show_idle()

    def _begin(self, job: _Job) -> None:
        command = job.order.command
        self.moving = isinstance(command, model.MovingCommand)
        if isinstance(command, model.Lock):  # now, so that a prompt Proceed finds it
            self._locked_until = self._robot.clock.deadline(command.duration_sec)
        self.running.publish(Running(job.id, command))

    def _name_carried_shelf(self, job: _Job) -> _Job:
        if not isinstance(job.order.command, model.UndockShelf):
            return job
        command = model.UndockShelf(self._robot.carried)
        return job._replace(order=dataclasses.replace(job.order, command=command))

    def _run(self, job: _Job, pending: float) -> Task[None]:
        robot, order, command = self._robot, job.order, job.order.command
        if self._is_held:
            while self.holds_pending:
                yield STILL
            self._is_held = False
            self._begin(job)
        elif pending:
            yield from moves.wait(robot, pending)
            self._begin(job)
        if robot.safety.paused:
            raise RobotError(ErrorCode.ISSUED_IN_PAUSE)
        if isinstance(command, model.Lock):
            yield from self._stay_locked()
        elif isinstance(command, model.Speak):
            yield from moves.wait(robot, robot.speaker.say(command.text))
        elif isinstance(command, model.MovingCommand):
            yield from self._move(command)
        if order.tts_on_success:
            robot.speaker.say(order.tts_on_success)
        if order.lock_on_end:
            self.moving, self._locked_until = False, robot.clock.deadline(order.lock_on_end)
            yield from self._stay_locked()

    def _move(self, command: model.MovingCommand) -> Task[None]:
        """Runs within the time limit, and ends with the robot at rest however it went."""
        while not self._robot.is_ready:
            yield STILL
        clock = self._robot.clock
        deadline = clock.deadline(self._config.time_limit)
        if self._robot.safety.lasting:
            raise RobotError(ErrorCode.FATAL_FAULT)
        if isinstance(command, model.Journey) and not self._robot.memory.is_loaded.value:
            raise RobotError(ErrorCode.NO_MAP)
        if self._robot.is_in_a_drop:
            code = (
                ErrorCode.UNREACHABLE if isinstance(command, model.Journey) else ErrorCode.BLOCKED
            )
            raise RobotError(code, "the robot is stuck in a drop, and needs a reset")
        try:
            with closing(self._executor.run(command)) as task:
                for velocity in task:
                    if clock.tick >= deadline:
                        raise _out_of_time(self._robot)
                    yield velocity
                    deadline += self._robot.intent.waits_turn
                    if self.is_stuck:
                        deadline += yield from self._stay_stuck()
                    if self._failure:
                        raise self._failure
        except RobotError:
            yield from moves.stop(self._robot)
            raise
        except RefusedError as refusal:
            yield from moves.stop(self._robot)
            raise RobotError(ErrorCode.WOULD_HIT, str(refusal)) from None
        yield from moves.stop(self._robot)

    def _stay_stuck(self) -> Task[int]:
        """Returns for how many ticks."""
        since, self.moving = self._robot.clock.tick, False
        try:
            while self.is_stuck and not self._failure:
                yield STILL
        finally:
            self.is_stuck = False
        self.moving = True
        return self._robot.clock.tick - since

    def _stay_locked(self) -> Task[None]:
        while self._locked_until is not None and self._robot.clock.tick < self._locked_until:
            yield STILL
        self._locked_until = None

    def _end_all_for_pause(self, _: None) -> None:
        self._end_all(ErrorCode.ENDED_BY_PAUSE)
        self._start_next()

    def _end_all(self, running_code: ErrorCode, is_lost: bool = False) -> None:
        if self._active:
            self._finish(RobotError(running_code), is_lost)
        while self._queue:
            job = self._queue.popleft()
            self._report(job, RobotError(ErrorCode.CANCELLED), self._robot.clock.time, is_lost)

    def _finish(self, error: RobotError | None, is_lost: bool = False) -> None:
        assert self._active is not None
        job, _, start_time = self._active
        self._release()
        self._report(job, error, start_time, is_lost)

    def _release(self) -> None:
        if self._active:
            self._active.task.close()
        self._active, self._locked_until, self.moving = None, None, False
        self.holds_pending &= not self._is_held
        self._failure, self._is_held = None, False

    def _report(
        self, job: _Job, error: RobotError | None, start_time: float, is_lost: bool = False
    ) -> None:
        code, message, place = (error.code, str(error), error.place) if error else (None, "", None)
        if not is_lost and self.results_to_lose:
            is_lost, self.results_to_lose = True, self.results_to_lose - 1
        is_replaced = self.results_to_replace > 0 and not (is_lost or job.gives_way)
        outcome = Outcome(
            job.id, job.order.command, code, message, start_time, is_lost, place, is_replaced
        )
        self._add_to_history(outcome)
        self.finished.emit(outcome)
        if is_replaced:
            self._replace(outcome)

    def _replace(self, outcome: Outcome) -> None:
        """Someone else's command ends in the same instant, and the other way."""
        self.results_to_replace -= 1
        code = None if outcome.error else ErrorCode.CANCELLED
        message, now = code.title_en if code else "", self._robot.clock.time
        other = Outcome(self._new_id(), model.Speak(""), code, message, now)
        self._add_to_history(other)
        self.replacing.emit(other)

    def _add_to_history(self, outcome: Outcome) -> None:
        self.history.publish((*self.history.value, outcome)[-self._config.history_length :])


def _out_of_time(robot: MobileBase) -> RobotError:
    """It names the robot that it is waiting for, if there is one."""
    tick, peer = robot.intent.last_wait or (0, None)
    if peer is None or robot.clock.tick > tick + robot.clock.ticks_in(_LATELY):
        return RobotError(ErrorCode.TIME_LIMIT)
    x, y, _ = peer.pose
    detail = f"{peer.name} stands in the way at ({x:.2f}, {y:.2f})"
    return RobotError(ErrorCode.TIME_LIMIT, detail, (x, y))
