"""The panels' inputs and HTML.

Callbacks are coroutines, which viser runs in order. Plain functions would race in its pool.
All text is escaped here, and none goes to viser's markdown, which would run it.
"""

from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Any, NamedTuple

import viser

from kachaka_isaac_sim.frontends.viewer import theme
from kachaka_isaac_sim.frontends.viewer.theme import Colour, css

_NOTHING = "none"

_BLOCK = "padding:0 0.75em 0.6em;font-size:0.85em;line-height:1.45;overflow-wrap:anywhere"


def add_buttons(
    gui: viser.GuiApi, label: str, actions: Mapping[str, Callable[[], None]]
) -> viser.GuiButtonGroupHandle:
    row = gui.add_button_group(label, list(actions))

    @row.on_click
    async def _(_: viser.GuiEvent[Any]) -> None:
        actions[row.value]()

    return row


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

    def choose(self, wanted_id: str) -> None:
        """If it is on offer."""
        for text in (text for text, key in self._ids.items() if key == wanted_id):
            self.dropdown.value = text  # type: ignore[misc]

    def offer(self, names: Mapping[str, str]) -> None:
        """`names` by id."""
        ids = {key if name in ("", key) else f"{name} ({key})": key for key, name in names.items()}
        if ids != self._ids:
            self._ids = ids
            self.dropdown.options, self.dropdown.disabled = tuple(ids) or (_NOTHING,), not ids


class Row(NamedTuple):
    label: str
    text: str
    colour: Colour | None = None


def note(text: str) -> str:
    return f'<div style="{_BLOCK};color:{css(theme.MUTED)}">{escape(text)}</div>'


def headline(text: str, colour: Colour) -> str:
    return (
        f'<div role="status" style="margin:0.3em 0.65em 0.7em;padding:0.5em 0.7em;font-weight:600;'
        f"border-left:4px solid {css(colour)};border-radius:4px;background:{css(colour)}22;"
        f'overflow-wrap:anywhere">{escape(text)}</div>'
    )


def table(rows: Iterable[Row]) -> str:
    cells = "".join(
        f'<dt style="color:{css(theme.MUTED)}">{escape(label)}</dt>'
        f'<dd style="margin:0;white-space:pre-line;color:{css(colour) if colour else "inherit"}">'
        f"{escape(text)}</dd>"
        for label, text, colour in rows
    )
    grid = "display:grid;grid-template-columns:6em 1fr;row-gap:0.25em;margin:0"
    return f'<dl style="{_BLOCK};{grid}">{cells}</dl>'
