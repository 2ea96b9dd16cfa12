"""The live camera."""

import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import viser

from kachaka_isaac_sim.errors import UnavailableError
from kachaka_isaac_sim.robot.cameras import Cameras
from kachaka_isaac_sim.viewer.link import Link
from kachaka_isaac_sim.viewer.panel.markup import note
from kachaka_isaac_sim.viewer.panel.pictures import Picture, depth_in_colour, with_boxes

T = TypeVar("T")

_SHORTEST_PERIOD = 0.1  # s
_LONGEST_PERIOD = 3.0  # s; the first frame is slow, as it makes the renderer
_SHARE = 0.2  # of the simulation thread's time that rendering may take


class CameraPanel:
    def __init__(self, gui: viser.GuiApi, link: Link) -> None:
        self._link = link
        self._choice = gui.add_dropdown("Camera", ["Front", "Back", "ToF", "Off"])
        self._image = gui.add_image(
            np.zeros((1, 1, 3), np.uint8), format="jpeg", jpeg_quality=85, visible=False
        )
        self._reason = gui.add_html("")
        self._shown: tuple[str, int] | None = None  # the choice, and the exposure's cursor
        self._due = 0.0

    def refresh(self) -> None:
        cameras, choice = self._link.firmware.robot.cameras, self._choice.value
        wanted, now = (choice, cameras.exposure.latest[0]), time.monotonic()
        if wanted == self._shown or now < self._due:
            return
        self._shown, self._due = wanted, now + _SHORTEST_PERIOD
        try:
            picture, reason = None if choice == "Off" else self._picture(cameras, choice), ""
        except UnavailableError as error:
            picture, reason = None, note(f"No picture: {error}")
        if picture is not None:
            self._image.image = picture
        self._image.visible, self._reason.content = picture is not None, reason

    def _picture(self, cameras: Cameras, choice: str) -> Picture:
        cameras.check()  # here, as it may be slow
        if choice == "Front":
            return with_boxes(
                *self._render(lambda: (cameras.colour("front"), cameras.detections()))
            )
        if choice == "Back":
            return with_boxes(self._render(lambda: cameras.colour("back")), [])
        depth = self._render(cameras.depth)
        if depth is None:
            raise UnavailableError("the ToF camera is off while the robot is on the charger")
        return depth_in_colour(depth, self._link.simulation.config.cameras.tof_range)

    def _render(self, develop: Callable[[], T]) -> T:
        def timed() -> T:
            start = time.monotonic()
            product = develop()
            period = min((time.monotonic() - start) / _SHARE, _LONGEST_PERIOD)
            self._due = max(self._due, start + period)
            return product

        return self._link.call(timed)
