"""Inputs that act when a user works them.

Their callbacks are coroutines, which viser runs in order. Plain functions would race in its pool.
"""

from collections.abc import Callable, Mapping
from typing import Any

import viser

_NOTHING = "none"


def add_buttons(gui: viser.GuiApi, label: str, actions: Mapping[str, Callable[[], None]]) -> None:
    row = gui.add_button_group(label, list(actions))

    @row.on_click
    async def _(_: viser.GuiEvent[Any]) -> None:
        actions[row.value]()


def on_change(widget: viser.GuiInputHandle[Any], action: Callable[[Any], None]) -> None:
    """Not for a change that the page makes itself, to show the robot's state."""

    @widget.on_update
    async def _(event: viser.GuiEvent[Any]) -> None:
        if event.client is not None:
            action(widget.value)


def show_checked(checkbox: viser.GuiCheckboxHandle, checked: bool) -> None:
    if checkbox.value != checked:
        checkbox.value = checked  # type: ignore[misc]  # mypy does not see the setter


class Chooser:
    """A list of things that have an id and a name. Names need not differ."""

    def __init__(self, gui: viser.GuiApi, label: str) -> None:
        self._ids: dict[str, str] = {}
        self.dropdown = gui.add_dropdown(label, [_NOTHING], disabled=True)

    @property
    def chosen_id(self) -> str:
        return self._ids.get(self.dropdown.value, "")

    def offer(self, names: Mapping[str, str]) -> None:
        """`names` by id."""
        ids = {key if name in ("", key) else f"{name} ({key})": key for key, name in names.items()}
        if ids != self._ids:
            self._ids = ids
            self.dropdown.options, self.dropdown.disabled = tuple(ids) or (_NOTHING,), not ids
