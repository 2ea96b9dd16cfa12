"""The live camera."""

import time
from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np
import viser
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from kachaka_isaac_sim.errors import UnavailableError
from kachaka_isaac_sim.frontends.viewer import theme
from kachaka_isaac_sim.frontends.viewer.panel.widgets import note
from kachaka_isaac_sim.frontends.viewer.selection import Selection
from kachaka_isaac_sim.systems.robot.cameras import Cameras
from kachaka_isaac_sim.systems.robot.detection import Detection, Label

T = TypeVar("T")

_SHORTEST_PERIOD = 0.1  # s
_LONGEST_PERIOD = 3.0  # s; the first frame is slow, as it makes the renderer
_SHARE = 0.2  # of the simulation thread's time that rendering may take

Picture = NDArray[np.uint8]

_WIDTH = 480  # px
_TEXT = 20  # px
BOX_COLOURS = {Label.PERSON: theme.WARNING, Label.SHELF: (116, 192, 252), Label.CHARGER: theme.GOOD}
_NEAR_TO_FAR = np.array([(253, 231, 37), (53, 183, 121), (49, 104, 142), (68, 1, 84)])


class CameraPanel:
    def __init__(self, gui: viser.GuiApi, selection: Selection) -> None:
        self._selection = selection
        self._choice = gui.add_dropdown("Camera", ["Front", "Back", "ToF", "Off"])
        self._image = gui.add_image(
            np.zeros((1, 1, 3), np.uint8), format="jpeg", jpeg_quality=85, visible=False
        )
        self._reason = gui.add_html("")
        self._shown: tuple[str, int] | None = None  # the choice, and the exposure's cursor
        self._due = 0.0

    def refresh(self) -> None:
        cameras, choice = self._selection.handle.hardware.cameras, self._choice.value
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
            return with_boxes(*self._render(lambda own: (own.colour("front"), own.detections())))
        if choice == "Back":
            return with_boxes(self._render(lambda own: own.colour("back")), [])
        depth = self._render(Cameras.depth)
        if depth is None:
            raise UnavailableError("the ToF camera is off while the robot is on the charger")
        return depth_in_colour(depth, self._selection.simulation.config.cameras.tof_range)

    def _render(self, develop: Callable[[Cameras], T]) -> T:
        """It looks the cameras up on the simulation thread, where a replay replaces them."""

        def timed() -> T:
            start = time.monotonic()
            product = develop(self._selection.handle.hardware.cameras)
            period = min((time.monotonic() - start) / _SHARE, _LONGEST_PERIOD)
            self._due = max(self._due, start + period)
            return product

        return self._selection.handle.call(timed)


def with_boxes(frame: Picture, detections: Iterable[Detection]) -> Picture:
    scale = _WIDTH / frame.shape[1]
    image = Image.fromarray(frame).resize((_WIDTH, round(scale * frame.shape[0])))
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(_TEXT)
    for each in detections:
        colour, x, y = BOX_COLOURS[each.label], scale * each.x, scale * each.y
        draw.rectangle((x, y, x + scale * each.width, y + scale * each.height), None, colour, 3)
        caption = f" {each.label.name.lower()} {each.distance:.1f} m "
        length, height = draw.textlength(caption, font), _TEXT + 4
        x, y = min(x, _WIDTH - length), max(y - height, 0)
        draw.rectangle((x, y, x + length, y + height), colour)
        draw.text((x, y), caption, theme.GROUND, font)
    return np.asarray(image)


def depth_in_colour(millimetres: NDArray[np.uint16], max_range: float) -> Picture:
    """Yellow is near, purple is far and black is no return."""
    stops = np.linspace(0, 1000 * max_range, len(_NEAR_TO_FAR))
    channels = [
        np.interp(millimetres, stops, channel) * (millimetres > 0) for channel in _NEAR_TO_FAR.T
    ]
    return with_boxes(np.stack(channels, axis=-1).astype(np.uint8), [])
