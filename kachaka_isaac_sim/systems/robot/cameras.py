"""The colour cameras, their torches and the ToF camera. Nothing is rendered until asked for."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.error_codes import require_within
from kachaka_isaac_sim.errors import UnavailableError
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.geometry import Placed
from kachaka_isaac_sim.noise import Noise
from kachaka_isaac_sim.physics.engine import Engine, Renderer, Shot
from kachaka_isaac_sim.systems.robot.detection import Detection, detect, detection_window

FULL_INTENSITY = 255
_ROUNDING = 1e-6  # s

T = TypeVar("T")
CameraName = Literal["front", "back", "tof"]


class TorchLevels(NamedTuple):
    front: int = 0
    back: int = 0


class Torches:
    def __init__(self) -> None:
        self.levels = Feed(TorchLevels())

    def set(self, side: Literal["front", "back"], intensity: int) -> None:
        require_within("intensity", intensity, 0, FULL_INTENSITY)
        self.levels.update(self.levels.value._replace(**{side: intensity}))

    def reset(self) -> None:
        self.levels.update(TorchLevels())


class Exposure(NamedTuple):
    """All that the frames of one instant are made from."""

    time: float
    number: int  # since the last reset; it seeds the frames' noise
    poses: Mapping[str, Placed]
    torches: TorchLevels
    on_charger: bool


class Cameras:
    """Front ends wait on `exposure`, then ask for its frames on the simulation thread."""

    def __init__(self, config: Config, engine: Engine, robot: str, noise: Noise) -> None:
        self._config, self._engine, self._robot, self._noise = config, engine, robot, noise
        self.exposure = Feed(Exposure(0.0, 0, {}, TorchLevels(), on_charger=False))
        self.analysed = Feed(self.exposure.value)  # the latest that the detector has looked at
        self._developed: dict[str, Any] = {}
        self._analysed_developed, self._analysis_due = self._developed, 0.0
        self._count, self._shown = 0, self.exposure.value
        self.missed: float | None = None
        self._sound_config, self._image_noise = config, 0.0
        self._stale: dict[CameraName, Exposure] = {}

    def expose(
        self,
        time: float,
        poses: Mapping[str, Placed],
        torches: TorchLevels,
        on_charger: bool,
        is_edited: bool = True,
    ) -> None:
        """`is_edited`: the world has been changed by decree, so no older frame may be used."""
        self._developed = {}
        self._count, self.missed = self._count + 1, None
        self._shown = Exposure(time, self._count, poses, torches, on_charger)
        if is_edited or time > self._analysis_due:
            self._analysis_due = time + self._config.object_detection.period - _ROUNDING
            self._analysed_developed = self._developed
            self.analysed.publish(self._shown)
        self.exposure.publish(self._shown)

    def miss(self, time: float) -> None:
        """In place of an exposure that nobody watches. `missed` then says when it was due."""
        self._count, self.missed = self._count + (self.missed is not None), time

    def reset(self) -> None:
        self._count = 0

    def degrade(self, image_noise: float, miss_rate: float) -> None:
        detection = self._sound_config.object_detection.model_copy(update={"miss_rate": miss_rate})
        self._config = self._sound_config.model_copy(update={"object_detection": detection})
        self._image_noise = image_noise
        self._forget_frames()

    def restore(self) -> None:
        self._config, self._image_noise = self._sound_config, 0.0
        self._forget_frames()

    def keep_stale_frames(self) -> None:
        self._stale = dict.fromkeys(get_args(CameraName), self.exposure.value)

    def drop_stale_frames(self) -> None:
        self._stale = {}

    def read(
        self, camera: CameraName, develop: Callable[[], T], analysed: bool = False
    ) -> tuple[int, Exposure, T]:
        """A cursor, and what `develop` makes of the latest (analysed) exposure or a stale one."""
        cursor, exposure = (self.analysed if analysed else self.exposure).latest
        products = self._analysed_developed if analysed else self._developed
        if stale := self._stale.pop(camera, None):
            exposure, products = stale, {}
        latest, self._developed, self._shown = (self._developed, self._shown), products, exposure
        try:
            return cursor, exposure, develop()
        finally:
            self._developed, self._shown = latest

    def check(self) -> None:
        """Raises UnavailableError with the reason. May be slow; any thread may call it."""
        if not self._config.cameras.enabled:
            raise UnavailableError("the cameras are off; start without --no-cameras")
        self._engine.check_cameras()

    def colour(self, side: Literal["front", "back"]) -> NDArray[np.uint8]:
        """RGB, indexed [row, column]."""
        torch = getattr(self._shown.torches, side) / FULL_INTENSITY

        def take(renderer: Renderer) -> NDArray[np.uint8]:
            pixels = renderer.colour(self._shot(side), torch)
            if not self._image_noise:
                return pixels
            grain = self._noise.for_frame(side, self._shown.number).standard_normal(
                pixels.shape, np.float32
            )
            return np.asarray((pixels + self._image_noise * grain).clip(0, 255), dtype=np.uint8)

        return self._once(side, take)

    def depth(self) -> NDArray[np.uint16] | None:
        """Millimetres along the ToF camera's axis, 0 where invalid. None while it is off."""
        cameras, exposure = self._config.cameras, self._shown
        if exposure.on_charger and not cameras.tof_on_charger:
            return None

        def measure(renderer: Renderer) -> NDArray[np.uint16]:
            exact = renderer.depth(self._shot("tof"))
            generator = self._noise.for_frame("tof", exposure.number)
            noise = cameras.tof_noise * generator.standard_normal(exact.shape, np.float32)
            noisy = np.rint(1000 * (exact + noise)).clip(1, 65535)
            return np.where(exact <= cameras.tof_range, noisy, 0).astype(np.uint16)

        return self._once("tof", measure)

    def detections(self) -> list[Detection]:
        def look(renderer: Renderer) -> list[Detection]:
            world, poses = self._engine.world, self._shown.poses
            window = detection_window(world, self._config, poses[self._robot], poses)
            if window is None:
                return []
            seen = renderer.instances(self._shot("front"), window)
            noise = self._noise.for_frame("detection", self._shown.number)
            return detect(*seen, window, world.bodies, self._config, noise)

        return self._once("detections", look)

    def _forget_frames(self) -> None:
        self._developed.clear()
        self._analysed_developed.clear()

    def _shot(self, name: CameraName) -> Shot:
        return Shot(self._robot, getattr(self._config.cameras, name), self._shown.poses)

    def _once(self, product: str, make: Callable[[Renderer], T]) -> T:
        """All readers of one exposure share one rendering."""
        if product not in self._developed:
            self.check()
            self._developed[product] = make(self._engine.renderer())
        developed: T = self._developed[product]
        return developed
