"""The sections of `config/robot.yaml` that describe sensors."""

import math
from typing import Annotated, Self

from pydantic import Field, model_validator

from kachaka_isaac_sim.config.values import (
    ASCENDING,
    Coordinate,
    Count,
    NonNegative,
    Position,
    Positive,
    Section,
    Share,
    require,
)

BRIGHTEST_DOME = 10
_Pixels = Annotated[Count, Field(ge=8, le=4096)]
_PoseError = Annotated[NonNegative, Field(le=1)]


class LidarConfig(Section):
    position: Position
    yaw: Coordinate
    rate: Count
    rays: Annotated[Count, Field(ge=16, le=10_000)]
    rays_spread: tuple[Annotated[int, Field(ge=-15)], Annotated[int, Field(le=100)]]
    dropouts: tuple[Share, Share]
    sleeps: bool
    sleep_after: Positive
    blind_sector: tuple[Coordinate, Coordinate]
    range_min: NonNegative
    range_max: Positive
    noise: NonNegative
    noise_per_metre: NonNegative

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        require(self.range_min < self.range_max, "range_min must be below range_max")
        for name, (low, high) in (("rays_spread", self.rays_spread), ("dropouts", self.dropouts)):
            require(low <= high, f"{name} must be [least, most]")
        start, end = self.blind_sector
        require(0 <= end - start <= 5, "blind_sector must be [from, to], at most 5 rad apart")
        return self


class CameraConfig(Section):
    position: Position
    heading: Coordinate
    tilt: Coordinate
    size: tuple[_Pixels, _Pixels]
    focal: tuple[Positive, Positive]
    centre: tuple[Coordinate, Coordinate]

    @property
    def optical_rpy(self) -> tuple[float, float, float]:
        """Turns the robot's frame into the camera's: x right, y down, z ahead."""
        return (self.tilt - math.pi / 2, 0.0, self.heading - math.pi / 2)


class CamerasConfig(Section):
    enabled: bool
    rate: Count
    jpeg_quality: Annotated[Count, Field(le=100)]
    dome_light: Annotated[NonNegative, Field(le=BRIGHTEST_DOME)]
    front: CameraConfig
    back: CameraConfig
    tof: CameraConfig
    tof_range: Annotated[Positive, Field(le=60)]
    tof_noise: Annotated[NonNegative, Field(le=1)]
    tof_on_charger: bool


class TorchConfig(Section):
    brightness: NonNegative
    half_distance: Positive
    beam_angle: Annotated[Positive, Field(le=math.pi / 2)]
    colour: tuple[Share, Share, Share]


class DetectionConfig(Section):
    max_distance: Positive
    min_pixels: Count
    min_score: Share
    full_pixels: Count
    full_score: Share
    score_noise: NonNegative
    box_noise: Annotated[int, Field(ge=0, le=100)]
    miss_rate: Share
    period: NonNegative

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        require(self.min_pixels < self.full_pixels, "min_pixels must be below full_pixels")
        return self


class ImuConfig(Section):
    position: Position
    gyro_noise: NonNegative
    gyro_bias: NonNegative
    accel_noise: NonNegative


class OdometryConfig(Section):
    wheel_scale_error: NonNegative
    slip_noise: NonNegative


class LocalizationConfig(Section):
    position_error: NonNegative
    yaw_error: NonNegative
    correlation_time: Positive
    stopping_error: Annotated[tuple[_PoseError, _PoseError], ASCENDING]
    correction: Annotated[tuple[_PoseError, _PoseError], ASCENDING]
    correction_distance: Positive
    correction_time: Positive


class SightingConfig(Section):
    range: Positive
    half_angle: Positive
    position_noise: NonNegative
    yaw_noise: NonNegative
