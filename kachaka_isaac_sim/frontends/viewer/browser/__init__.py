"""What runs in a tab beside viser's own page, and the two ways between it and the server."""

import json
from collections.abc import Callable
from importlib import resources
from typing import Any

import viser
from viser._messages import RunJavascriptMessage

from kachaka_isaac_sim.frontends.language import translator


def page_head(is_live: bool) -> str:
    """It takes the place of viser's title."""
    names = ["labels", *(["narrow", "keyboard"] if is_live else [])]
    scripts = "".join((translator(), *(_source(f"{name}.js") for name in names)))
    style = _source("labels.css") + _source("narrow.css") * is_live
    return f"<title>kachaka-sim</title><style>{style}</style><script>{scripts}</script>"


def run_in(tab: viser.ClientHandle, script: str) -> None:
    """viser has no public way to do this, which is one reason for its exact pin."""
    tab._websock_connection.queue_message(RunJavascriptMessage(script))


def call_in(tab: viser.ClientHandle, function: str, *arguments: object) -> None:
    run_in(tab, f"window.{function}?.(...{json.dumps(arguments)});")


def add_mailbox(gui: viser.GuiApi, hear: Callable[[str], None]) -> str:
    """An input that nobody sees, whose value a script can set. Returns its id."""
    mailbox = gui.add_button_group("", [""], visible=False)

    @mailbox.on_click
    async def _(event: viser.GuiEvent[Any]) -> None:
        hear(str(event.target.value))

    return mailbox._impl.uuid


def _source(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")
