"""Playing, pausing, stepping, stopping and resetting."""

from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from simulation_interfaces import srv
from simulation_interfaces.action import SimulateSteps
from simulation_interfaces.msg import Result, SimulationState

from kachaka_isaac_sim.control import Request
from kachaka_isaac_sim.frontends.ros.sim_control.replies import RefusalError, add_service, answered
from kachaka_isaac_sim.sim.controls.simulator import reset, reset_keeping_added
from kachaka_isaac_sim.sim.runner import Handle
from kachaka_isaac_sim.systems.props import Props

_Scope = srv.ResetSimulation.Request


class Playback:
    """Its state belongs to the simulation thread."""

    def __init__(self, node: Any, handle: Handle) -> None:
        self._handle, self._runner, self._executor = handle, handle.runner, node.executor
        self._clock = handle.simulation.clock
        self._stopped_at: int | None = None  # a tick
        self._steppers: list[tuple[int, Any]] = []  # the tick that each waits for, and its future
        handle.simulation.advanced.listen(self._answer_steppers)
        add_service(node, srv.GetSimulationState, self._get_state)
        add_service(node, srv.SetSimulationState, self._set_state)
        add_service(node, srv.ResetSimulation, self._reset)
        add_service(node, srv.StepSimulation, lambda request, _: self._step(request.steps))
        ActionServer(
            node,
            SimulateSteps,
            "simulate_steps",
            self._simulate_steps,
            callback_group=ReentrantCallbackGroup(),
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def stop_with(self, start_over: Request[None]) -> None:
        """On the simulation thread. If the request is refused, the run goes on as it was."""
        self._handle.apply(start_over)
        self._stopped_at = self._runner.pause()
        self._answer_steppers(None)

    def _state(self) -> Any:
        if self._runner.paused_at is None:
            return SimulationState.STATE_PLAYING
        if self._runner.paused_at == self._stopped_at:
            return SimulationState.STATE_STOPPED
        return SimulationState.STATE_PAUSED

    def _get_state(self, _: Any, reply: Any) -> None:
        reply.state.state = self._handle.call(self._state)

    def _set_state(self, request: Any, _: Any) -> None:
        self._handle.call(lambda: self._enter(request.state.state))

    def _enter(self, state: int) -> None:
        """A state that already holds is OK, as clients take the code for that as a failure."""
        match state:
            case _ if state == self._state():
                pass
            case SimulationState.STATE_STOPPED:
                self.stop_with(reset())
            case SimulationState.STATE_PLAYING:
                self._stopped_at = None
                self._runner.resume()
            case SimulationState.STATE_PAUSED:
                self._stopped_at = None
                self._runner.pause()
            case SimulationState.STATE_QUITTING:
                self._runner.stop()
            case _:
                reason = f"state {state} cannot be set; 0 stops, 1 plays, 2 pauses and 3 quits"
                raise RefusalError(srv.SetSimulationState.Response.INCORRECT_TRANSITION, reason)

    def _reset(self, request: Any, _: Any) -> None:
        everything = _Scope.SCOPE_STATE | _Scope.SCOPE_SPAWNED
        if request.scope in (_Scope.SCOPE_DEFAULT, _Scope.SCOPE_ALL, everything):
            self._handle.ask(reset())
        elif request.scope == _Scope.SCOPE_STATE:
            self._handle.ask(reset_keeping_added())
        elif request.scope == _Scope.SCOPE_SPAWNED:
            for body in self._handle.call(self._handle.simulation.added_bodies):
                self._handle.ask(Props.remove(body.name))
        else:
            reason = "the clock is never set back; use scope 2 (state), 4 (spawned) or 0 (both)"
            raise RefusalError(Result.RESULT_FEATURE_UNSUPPORTED, reason)

    async def _step(self, count: int) -> None:
        done = Future(executor=self._executor)

        def begin() -> None:
            if self._state() != SimulationState.STATE_PAUSED:
                raise RefusalError(Result.RESULT_OPERATION_FAILED, "pause the simulation first")
            self._steppers.append((self._runner.pause(count) if count else self._clock.tick, done))
            self._answer_steppers(None)

        self._handle.call(begin)
        if not await done:
            reason = "the simulation's state was set before the steps were done"
            raise RefusalError(Result.RESULT_OPERATION_FAILED, reason)

    async def _simulate_steps(self, goal: Any) -> Any:
        reply, count = SimulateSteps.Result(), goal.request.steps
        with answered(reply):
            await self._step(0)
            for done in range(1, count + 1):
                if goal.is_cancel_requested:
                    raise RefusalError(Result.RESULT_OPERATION_FAILED, "the goal was cancelled")
                await self._step(1)
                goal.publish_feedback(
                    SimulateSteps.Feedback(completed_steps=done, remaining_steps=count - done)
                )
        if reply.result.result == Result.RESULT_OK:
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.abort()
        return reply

    def _answer_steppers(self, _: None) -> None:
        for stepper in tuple(self._steppers):
            tick, done = stepper
            if self._clock.tick >= tick or (self._runner.paused_at or 0) < tick:
                self._steppers.remove(stepper)
                done.set_result(self._clock.tick >= tick)
                self._executor.wake()
