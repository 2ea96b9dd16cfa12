"""The panels' HTML. All text is escaped here, and none goes to viser's markdown, which runs it."""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple

from kachaka_isaac_sim.viewer import theme
from kachaka_isaac_sim.viewer.theme import Colour, css

_BLOCK = "padding:0 0.75em 0.6em;font-size:0.85em;line-height:1.45;overflow-wrap:anywhere"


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
