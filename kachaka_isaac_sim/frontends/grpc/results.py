"""Shows command results one at a time, so that each waiter gets its own.

The official client waits in four calls: GetCommandState for a cursor; StartCommand; polls of
GetLastCommandResult, starting from that cursor, until the id matches; and one more read with
cursor 0, whose answer it returns unchecked. The simulation can finish several commands within
that time, so results queue here, and each stays up until its waiter has made the last read.

A caller is known only by its connection, which the clients of one process share. Where that
leaves doubt, a result is held for a moment longer. Everything here runs on the event loop.
"""

import asyncio
import collections
import math
from dataclasses import dataclass

from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.firmware.commands.model import Outcome, Running

# Shares of the longest hold.
_ARRIVAL = 0.25  # after StartCommand, in which a waiter may still send its first poll
_MOMENT = 0.1  # for a reader that has seen the result to come back


class DroppedError(Exception):
    """A reset dropped the command that this poll waits for."""


@dataclass
class _Ticket:
    """A command that was started through gRPC, and whose result is not yet released."""

    peer: str
    started: float
    awaited: bool = False  # a waiter has shown itself
    seen: float | None = None  # when a poll from the peer first got the result
    out: int = 0  # polls from the peer that got the result and have not polled again
    collected: bool = False  # the last read has followed


class ResultQueue:
    def __init__(self, longest_hold: float, first: Outcome | None = None) -> None:
        """`first` is the result before any command."""
        self._first = first
        self._hold, self._loop = longest_hold, asyncio.get_running_loop()
        self.state: Feed[Running | None] = Feed(None)
        self._result: Feed[Outcome | None] = Feed(first)
        self._result_cursors = collections.deque([self._result.latest[0]], maxlen=64)
        self._shown_at = 0.0
        self._backlog: collections.deque[Outcome] = collections.deque()
        self._running: Running | None = None
        self._tickets: dict[str, _Ticket] = {}
        self._bystanders: dict[str, float] = {}  # peer: when it last read without waiting
        self._abandoned: dict[str, tuple[int, float]] = {}  # peer: the reset's cursor and time
        self._open_polls: collections.Counter[str] = collections.Counter()  # by peer
        self._changed = asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None

    def on_started(self, command_id: str, peer: str) -> None:
        self._tickets[command_id] = _Ticket(peer, self._loop.time())

    def on_finished(self, outcome: Outcome) -> None:
        if outcome.is_lost:
            self._tickets.pop(outcome.id, None)
        else:
            self._backlog.append(outcome)
        self._advance()

    def on_running(self, running: Running | None) -> None:
        self._running = running
        self._advance()

    def on_reset(self, dropped_ids: tuple[str, ...]) -> None:
        unanswered = [
            ticket
            for command_id, ticket in self._tickets.items()
            if command_id in dropped_ids or ticket.seen is None
        ]
        self._tickets.clear()
        self._backlog.clear()
        self._running = None
        self._show(self._first)
        cursor, now = self._result.latest[0], self._loop.time()
        self._abandoned = {
            ticket.peer: (cursor, now)
            for ticket in unanswered
            if ticket.awaited or now < ticket.started + _ARRIVAL * self._hold
        }
        self.state.publish(None)  # new waiters get a cursor from after the reset

    async def read(self, cursor: int, peer: str) -> tuple[int, Outcome | None]:
        if cursor == 0:
            return self._read_without_waiting(peer)
        arrived = self._loop.time()
        if cursor not in self._result_cursors:
            self._note_waiter(peer)
        elif cursor == self._result.latest[0] and (ticket := self._shown_ticket(peer)):
            ticket.out -= 1
            self._advance()
        await self._wait_for_news(cursor, peer)
        reset_cursor, reset_time = self._abandoned.get(peer, (0, -math.inf))
        if cursor < reset_cursor and arrived < reset_time + self._hold:
            raise DroppedError
        if ticket := self._shown_ticket(peer):
            ticket.seen, ticket.out = ticket.seen or self._loop.time(), ticket.out + 1
            if self._is_replaced:  # once the other polls that it woke have had it too
                self._loop.call_soon(self._advance)
        return self._result.latest

    async def settle(self) -> None:
        """Waits until no result is held back."""
        while self._backlog:
            await self._changed.wait()

    async def _wait_for_news(self, cursor: int, peer: str) -> None:
        self._open_polls[peer] += 1
        try:
            while self._result.latest[0] == cursor:
                await self._changed.wait()
        except asyncio.CancelledError:
            shown = self._shown_ticket(peer)
            if self._open_polls[peer] == 1 and not (
                shown and shown.out > 0 and not shown.collected
            ):
                for ticket in self._tickets.values():  # the peer's last waiter has given up
                    ticket.awaited &= ticket.peer != peer
                self._advance()
            raise
        finally:
            self._open_polls -= collections.Counter([peer])

    def _read_without_waiting(self, peer: str) -> tuple[int, Outcome | None]:
        latest, ticket, now = self._result.latest, self._shown_ticket(peer), self._loop.time()
        if ticket and ticket.seen is not None and not ticket.collected:
            ticket.collected = True
            self._advance()
        else:
            recent = {p: when for p, when in self._bystanders.items() if when > now - self._hold}
            self._bystanders = recent | {peer: now}
        return latest

    def _note_waiter(self, peer: str) -> None:
        for ticket in reversed(self._tickets.values()):
            if ticket.peer == peer and not ticket.awaited:
                ticket.awaited = True
                return

    def _shown_ticket(self, peer: str | None = None) -> _Ticket | None:
        """If `peer` is given, only one that it holds."""
        shown = self._result.value
        ticket = self._tickets.get(shown.id) if shown else None
        return ticket if ticket and peer in (None, ticket.peer) else None

    @property
    def _is_replaced(self) -> bool:
        return self._result.value is not None and self._result.value.is_replaced

    def _release_time(self, ticket: _Ticket) -> float:
        moment_after_showing = self._shown_at + _MOMENT * self._hold
        if self._is_replaced and ticket.seen is not None:
            return 0.0
        if self._is_replaced and self._open_polls[ticket.peer]:
            return moment_after_showing
        if ticket.collected:
            # Another reader on that connection may have made the read that looked like the last.
            doubt = self._bystanders.get(ticket.peer, -math.inf) > self._shown_at - self._hold
            return (ticket.seen or 0.0) + _MOMENT * self._hold if doubt else 0.0
        if ticket.awaited:
            return self._shown_at + self._hold
        # Nobody seems to wait for it. But give the peer's readers a moment to say so themselves.
        others_wait = any(t.awaited and t.peer == ticket.peer for t in self._tickets.values())
        unsettled = ticket.out > 0 if ticket.seen else others_wait
        return max(ticket.started + _ARRIVAL * self._hold, moment_after_showing if unsettled else 0)

    def _advance(self) -> None:
        if self._timer:
            self._timer.cancel()
        # A result waits for the news of what runs next, or its waiter could still find it running.
        while self._backlog and not (self._running and self._running.id == self._backlog[0].id):
            ticket = self._shown_ticket()
            if ticket and (release := self._release_time(ticket)) > self._loop.time():
                self._timer = self._loop.call_at(release, self._advance)
                break
            if shown := self._result.value:
                self._tickets.pop(shown.id, None)
            self._show(self._backlog.popleft())
        # Whoever waits for the robot to fall idle, and then reads the result, must find the last.
        held = self._backlog[-1] if self._backlog else None
        self.state.update(self._running or (Running(held.id, held.command) if held else None))

    def _show(self, outcome: Outcome | None) -> None:
        self._result.publish(outcome)
        self._result_cursors.append(self._result.latest[0])
        self._shown_at = self._loop.time()
        self._changed.set()
        self._changed.clear()
