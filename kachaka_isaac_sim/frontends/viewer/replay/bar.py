"""Puts the bar into each tab, keeps it up to date, and does what its user asks."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from typing import Any

import viser
from pydantic import BaseModel, ValidationError

from kachaka_isaac_sim.frontends.viewer import theme
from kachaka_isaac_sim.frontends.viewer.browser import run_in
from kachaka_isaac_sim.frontends.viewer.paces import offered_paces, pace_name
from kachaka_isaac_sim.sim.playthrough import Mark
from kachaka_isaac_sim.sim.replay import END, Position, Replay
from kachaka_isaac_sim.sim.timeline import Timeline

_PERIOD = 0.1  # s between updates
_MARKS_AT_ONCE = 1000  # so that a tab which opens on a long run stays responsive
_LONGEST_TEXT = 400  # characters

_COLOURS = {
    "accent": theme.ACCENT,
    "good": theme.GOOD,
    "warning": theme.WARNING,
    "bad": theme.BAD,
    "muted": theme.MUTED,
}
_TONES = {"fault": "warning", "succeeded": "good", "started": "accent"}  # by an event's kind


class _Wish(BaseModel):
    """What a tab asks for."""

    number: int  # rising, in each tab
    tick: int | None = None
    play: bool | None = None
    speed: str | None = None


@dataclass
class _Tab:
    marks: int = 0  # that it has been sent
    granted: int = 0  # the number of its latest wish that has taken effect
    state: dict[str, Any] | None = None  # the latest that it has been sent


class ReplayBar:
    def __init__(self, server: viser.ViserServer, replay: Replay, file: str) -> None:
        self._replay, self._paces = replay, offered_paces(replay.pace)
        self._has_fleet = len(replay.simulation.robots) > 1
        self._tabs: dict[int, _Tab] = {}
        self._due = 0.0
        # The bar sends each wish as the value of this input, which nobody sees.
        wishes = server.gui.add_button_group("", [""], visible=False)
        wishes.on_click(self._hear)
        server.on_client_disconnect(self._forget)
        settings = {
            "html": _source("bar.html"),
            "css": _source("bar.css"),
            "colours": {name: theme.css(colour) for name, colour in _COLOURS.items()},
            "input": wishes._impl.uuid,
            "file": file,
            "rate": replay.timeline.rate,
            "speeds": list(self._paces),
        }
        self._script = f"{_source('bar.js')}\nopenReplayBar({json.dumps(settings)});"

    def show(self, clients: Sequence[viser.ClientHandle]) -> None:
        if (now := time.monotonic()) < self._due:
            return
        self._due, timeline = now + _PERIOD, self._replay.timeline
        for client in clients:
            if (tab := self._tabs.get(client.client_id)) is None:
                tab = self._tabs[client.client_id] = _Tab()
                run_in(client, self._script)
            state = {"granted": tab.granted} | self._state()  # in this order, or it could be older
            marks = timeline.marks[tab.marks : tab.marks + _MARKS_AT_ONCE]
            if marks or state != tab.state:
                tab.state, tab.marks = state, tab.marks + len(marks)
                news = json.dumps([state, [event_of(mark, self._has_fleet) for mark in marks]])
                run_in(client, f"window.replayBar?.show(...{news});")

    def _state(self) -> dict[str, Any]:
        position, timeline = self._replay.position, self._replay.timeline
        is_seeking = position.target is not None
        return {
            "tick": _destination(position, timeline),
            "length": timeline.length,
            "known": timeline.known_until,
            "playing": position.is_playing,
            "seeking": is_seeking,
            "ended": position.has_ended and not is_seeking,
            "differs": bool(timeline.differences),
            "speed": pace_name(self._replay.pace),
            "activity": activity(position, timeline),
            "search": search_note(timeline),
        }

    async def _hear(self, event: viser.GuiEvent[Any]) -> None:
        try:
            wish = _Wish.model_validate_json(event.target.value)
        except ValidationError:
            return
        if event.client and (tab := self._tabs.get(event.client.client_id)):
            self._replay.call(lambda: self._grant(wish, tab))

    def _grant(self, wish: _Wish, tab: _Tab) -> None:
        replay = self._replay
        if wish.tick is not None:
            replay.seek(wish.tick if wish.tick < replay.timeline.length else END)
        if wish.play is not None:
            replay.play(wish.play)
        replay.pace = self._paces.get(wish.speed or "", replay.pace)
        tab.granted = wish.number

    async def _forget(self, client: viser.ClientHandle) -> None:
        self._tabs.pop(client.client_id, None)


def activity(position: Position, timeline: Timeline) -> str:
    if position.target is not None:
        goal = _destination(position, timeline)
        share = 100 * position.tick // max(goal, 1) if position.tick <= goal else 0
        return f"Seeking to {goal / timeline.rate:.2f} s: {share} %"
    if position.has_ended:
        verdict = timeline.verdict()
        return f"Ended. {verdict[0].upper()}{verdict[1:]}."
    doing = "Playing" if position.is_playing else "Paused"
    return (
        f"{doing}. This replay will end otherwise than the run did."
        if timeline.differences
        else doing
    )


def search_note(timeline: Timeline) -> str:
    if timeline.is_complete:
        return ""
    if not timeline.is_filling:
        return "Later events appear as the replay gets to them."
    return f"Looking for events: {100 * max(timeline.known_until, 0) // max(timeline.length, 1)} %"


def event_of(mark: Mark, with_robot: bool) -> dict[str, Any]:
    remark = mark.remark
    text = f"{f'{remark.robot}: ' * with_robot}{remark.words or remark.text}"
    return {
        "tick": mark.tick,
        "time": f"{remark.time:.2f} s",
        "text": f"{text[:_LONGEST_TEXT]}{'…' * (len(text) > _LONGEST_TEXT)}",
        "tone": "bad" if remark.is_trouble else _TONES.get(remark.kind, "muted"),
    }


def _destination(position: Position, timeline: Timeline) -> int:
    return position.tick if position.target is None else int(min(position.target, timeline.length))


def _source(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")
