"""A plain dispatcher: the oldest order that can be served goes to the nearest free robot.

It works the robots as an application would, with their commands.
"""

import collections
from collections.abc import Generator, Iterator

from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.sim.controls import robot_api
from kachaka_isaac_sim.sim.simulation import Simulation
from kachaka_isaac_sim.testing.study.orders import Order, Workload
from kachaka_isaac_sim.testing.study.shift import BATTERY_SAMPLES, Activity, Day, Shift

LOW_BATTERY, CHARGED = 25.0, 80.0  # %
_TRIES, _RETRY_TIME = 3, 10.0  # of a command; s between them
_LOOK = 0.1  # s between its looks
_STANDING = 3.0  # s of standing on the way, from which a robot counts as waiting
_PLACE = 0.5  # m: the side of a cell on the map of waits

Job = Generator[None, None, bool]


class _Worker:
    def __init__(self, simulation: Simulation, index: int) -> None:
        self._simulation, self._index, self._clock = simulation, index, simulation.clock
        self.robot = robot = simulation.robots[index]
        self.day, self.still_since = Day([(0.0, "idle")], []), 0.0
        self.order: Order | None = None
        self.job: Iterator[None] | None = None
        self._outcome: model.Outcome | None = None
        self._command_id = ""
        robot.commands.finished.listen(self._on_finished)

    @property
    def is_free(self) -> bool:
        """One on its way home can turn round."""
        is_able = not (self.robot.base.safety.paused or self.robot.base.safety.lasting)
        return is_able and self.day.changes[-1][1] in ("idle", "going home")

    def begin(self, activity: Activity) -> None:
        if self.day.changes[-1][1] != activity:
            self.day.changes.append((self._clock.time, activity))

    def wait(self, seconds: float) -> Iterator[None]:
        until = self._clock.deadline(seconds)
        while self._clock.tick < until:
            yield

    def do(self, command: model.Command) -> Job:
        """Whether it succeeded in the end."""
        for attempt in range(_TRIES):
            yield from self.wait(_RETRY_TIME * bool(attempt))
            order, self._outcome = model.Order(command, cancel_all=True), None
            self._command_id = ""
            try:
                self._command_id = self._simulation.apply(
                    robot_api.start_command(order), self._index
                )
            except RobotError:
                continue
            while not self._outcome:
                yield
            if not self._outcome.error:
                return True
        return False

    def go_home(self) -> Iterator[None]:
        """It takes no order with a low battery, until that is charged."""
        battery = self.robot.hardware.battery
        is_low = battery.level < LOW_BATTERY
        self.begin("recharging" if is_low else "going home")
        if not battery.charging and not is_low:
            yield  # an order that waits gets it first
        while not (battery.charging or (yield from self.do(model.ReturnHome())) or not is_low):
            pass
        while is_low and battery.charging and battery.level < CHARGED:
            yield
        self.begin("idle")

    def _on_finished(self, outcome: model.Outcome) -> None:
        if outcome.id == self._command_id:
            self._outcome = outcome


class Dispatcher:
    def __init__(self, simulation: Simulation, workload: Workload) -> None:
        self._simulation, self._clock, self._workload = simulation, simulation.clock, workload
        self._coming = collections.deque(workload.orders(simulation.seed))
        self._open: list[Order] = []  # that no robot has yet
        self._on_the_way: list[Order] = []
        self._waits, self._failed = list[float](), 0
        self._stood = collections.defaultdict[tuple[float, float], float](float)
        self._workers = [_Worker(simulation, index) for index in range(len(simulation.robots))]
        level = simulation.world.ground
        self._staff = [w for w in self._workers if simulation.level_of(w.robot.name) is level]
        for worker in self._staff:
            worker.job = worker.go_home()
            next(worker.job, None)  # so that a low battery counts before the first order does
        self.ticks_a_look = self._clock.ticks_in(_LOOK)

    def look(self) -> None:
        """Call every `ticks_a_look`, between control periods."""
        now = self._clock.time
        while self._coming and self._coming[0].time <= now:
            self._open.append(self._coming.popleft())
        if self._open:
            self._assign()
        for worker in self._staff:
            if worker.job:
                self._note_standing(worker, now)
                if next(worker.job, True):
                    worker.job = None
        if now >= len(self._workers[0].day.battery) * self._workload.seconds / BATTERY_SAMPLES:
            for worker in self._workers:
                worker.day.battery.append(worker.robot.hardware.battery.level)

    def shift(self) -> Shift:
        now = self._clock.time
        unseen = (order for order in self._coming if order.time <= now)
        ages = [now - order.time for order in (*self._on_the_way, *self._open, *unseen)]
        days, target = [worker.day for worker in self._workers], self._workload.target_wait
        return Shift(now, target, self._waits, ages, self._failed, days, dict(self._stood))

    def _assign(self) -> None:
        """A shelf and a place each serve one order at a time."""
        if not (free := [worker for worker in self._staff if worker.is_free]):
            return
        busy = [worker.order for worker in self._staff if worker.order]
        shelves, places = {order.shelf for order in busy}, {order.to for order in busy}
        for order in self._open:
            if order.shelf not in shelves and order.to not in places:
                shelf = self._simulation.engine.pose_of(order.shelf)
                worker = min(free, key=lambda each: each.robot.pose.distance_to(shelf))
                self._open.remove(order)
                self._on_the_way.append(order)
                worker.order, worker.job = order, self._serve(worker, order)
                return

    def _serve(self, worker: _Worker, order: Order) -> Iterator[None]:
        worker.begin("delivering")
        has_arrived = yield from worker.do(model.MoveShelf(order.shelf, order.to))
        self._on_the_way.remove(order)
        if has_arrived:
            self._waits.append(self._clock.time - order.time)
            worker.begin("dwelling")
            yield from worker.wait(order.dwell)
        else:
            self._failed += 1
        if worker.robot.base.carried:
            worker.begin("returning")
            yield from worker.do(model.ReturnShelf())
        worker.order = None
        yield from worker.go_home()

    def _note_standing(self, worker: _Worker, now: float) -> None:
        robot = worker.robot
        if not (robot.commands.moving and robot.base.at_rest):
            worker.still_since = now
        elif now - worker.still_since > _STANDING:
            x, y, _ = robot.pose
            self._stood[_PLACE * round(x / _PLACE), _PLACE * round(y / _PLACE)] += _LOOK
