"""The keys of `config/robot.yaml` and their limits. The values and units are in that file."""

from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, model_validator

from kachaka_isaac_sim.config.sensors import (
    CamerasConfig,
    DetectionConfig,
    ImuConfig,
    LidarConfig,
    LocalizationConfig,
    OdometryConfig,
    SightingConfig,
    TorchConfig,
)
from kachaka_isaac_sim.config.values import (
    ASCENDING,
    Coordinate,
    Count,
    NonNegative,
    Percent,
    Position,
    Positive,
    Section,
    Share,
    Text,
    Version,
    require,
)

_TurnError = Annotated[Coordinate, Field(ge=-0.5, le=0.5)]


class IdentityConfig(Section):
    serial_number: Text
    software_version: Text


class ClockConfig(Section):
    physics_rate: Annotated[Count, Field(ge=60, le=2000)]
    control_rate: Annotated[Count, Field(ge=20)]

    @model_validator(mode="after")
    def _whole_steps(self) -> Self:
        require(self.physics_rate % self.control_rate == 0, "control_rate must divide physics_rate")
        return self

    @property
    def physics_period(self) -> float:
        return 1 / self.physics_rate

    @property
    def control_period(self) -> float:
        return 1 / self.control_rate


class BodyConfig(Section):
    rear: Annotated[Coordinate, Field(lt=0, ge=-1)]
    front: Annotated[Positive, Field(le=1)]
    width: Annotated[Positive, Field(le=1)]
    hull_height: Positive
    height: Positive
    ground_clearance: Positive
    mass: Positive
    wheel_radius: Positive
    wheel_width: Positive
    wheel_track: Positive
    wheel_mass: Positive
    wheel_friction: Positive
    caster_radius: Positive
    front_caster: tuple[Positive, Positive]
    rear_caster_x: Coordinate
    rear_caster_lift: NonNegative
    rear_caster_stiffness: Positive
    climbing_radius: Annotated[Positive, Field(le=0.05)]
    max_sill_height: Annotated[NonNegative, Field(le=0.03)]

    @model_validator(mode="after")
    def _stacked(self) -> Self:
        require(
            self.ground_clearance < self.hull_height < self.height,
            "hull_height must lie between ground_clearance and height",
        )
        return self


class PinConfig(Section):
    z: Positive
    radius: Positive
    length: Positive
    travel: Positive
    travel_time: Positive
    capture_distance: Positive
    capture_angle: Positive


class DriveConfig(Section):
    max_linear_vel: Positive
    max_linear_vel_auto: Positive
    max_linear_vel_towing: Positive
    max_linear_vel_low: Positive
    max_angular_vel: Positive
    linear_acceleration: Positive
    linear_deceleration: Positive
    angular_acceleration: Positive
    max_torque: Positive
    speed_gain: Positive
    rotor_inertia: Positive


class ManualConfig(Section):
    watchdog: Positive
    timeout: Positive
    ignore_after_reset: NonNegative


class FrontStopConfig(Section):
    enabled: bool
    margin: NonNegative
    lane_width: Positive
    deceleration: Positive


class CliffConfig(Section):
    enabled: bool
    position: tuple[Coordinate, Coordinate, Positive]
    range: Positive

    @model_validator(mode="after")
    def _reaches_floor(self) -> Self:
        require(self.range > self.position[2], "range must exceed the height in position")
        return self


class CollisionConfig(Section):
    stop: bool
    rearm_time: Positive


class BatteryConfig(Section):
    initial_level: Percent
    capacity: Positive
    nominal_voltage: Positive
    voltage_curve: Annotated[tuple[tuple[Percent, Positive], ...], Field(min_length=1)]
    temperature: Coordinate
    idle_power: NonNegative
    rolling_power: NonNegative
    towing_power: NonNegative
    motor_efficiency: Annotated[Positive, Field(le=1)]
    charge_rate: Positive
    constant_voltage_from: Annotated[Percent, Field(lt=100)]
    cutoff_rate: Positive
    bridge_fields_only: bool

    @model_validator(mode="after")
    def _ascending(self) -> Self:
        require(
            all(low[0] < high[0] for low, high in pairwise(self.voltage_curve)),
            "the levels of voltage_curve must ascend",
        )
        return self


class NavigationConfig(Section):
    margin: Annotated[Positive, Field(le=0.5)]
    preferred_clearance: Annotated[Positive, Field(le=2)]
    position_tolerance: Positive
    lateral_acceleration: Positive
    obstacle_range: Positive
    obstacle_memory: Positive
    patience: NonNegative
    pushes_shelves: bool


class FleetConfig(Section):
    managed: bool
    patience: NonNegative


class Nav2Config(Section):
    discovery_time: Positive
    silence: Positive
    patience: Positive


class DockingConfig(Section):
    speed: Positive
    shelf_approach: Positive
    charger_approach: Positive
    departure: Positive
    exit_either_way: bool


class SweepGateConfig(Section):
    margin: NonNegative


class CommandsConfig(Section):
    time_limit: Positive
    default_speed: Positive
    blocked_timeout: Positive
    queue_length: Count
    history_length: Count
    accept_while_paused: bool
    restart_resumes: bool
    restart_time: NonNegative
    pause_report_delay: NonNegative
    preemption_halt: Annotated[tuple[NonNegative, NonNegative], ASCENDING]
    start_delay: NonNegative
    end_delay: NonNegative
    line_shortfall: tuple[NonNegative, NonNegative]
    turn_error: Annotated[tuple[_TurnError, _TurnError], ASCENDING]


class SpeakerConfig(Section):
    volume: Annotated[int, Field(ge=0, le=10)]
    speech_rate: Positive


class AutoHomingConfig(Section):
    enabled: bool
    idle_time: Positive


class ShelfConfig(Section):
    depth: Annotated[Positive, Field(le=2)]
    width: Annotated[Positive, Field(le=2)]
    height: Positive
    reported_height: Positive
    underside: Positive
    leg_size: Positive
    caster_radius: Positive
    mass: Positive
    rolling_resistance: NonNegative

    @model_validator(mode="after")
    def _stacked(self) -> Self:
        require(
            2 * self.caster_radius < self.underside < self.height,
            "underside must lie between the top of the casters and height",
        )
        require(2 * self.leg_size < self.depth, "leg_size must be under half of depth")
        return self


class ParcelConfig(Section):
    friction: Annotated[Positive, Field(le=2)]


class ChargerConfig(Section):
    size: tuple[Positive, Positive, Positive]
    gap: NonNegative
    contact_distance: Positive
    contact_angle: Positive


class PeopleConfig(Section):
    height: Annotated[Positive, Field(ge=0.5, le=3)]
    leg_diameter: Annotated[Positive, Field(le=0.3)]
    leg_spacing: Positive
    torso_from: Annotated[Positive, Field(ge=0.5, le=1.2)]
    torso_size: tuple[Positive, Positive]
    walking_speed: Positive
    stride: Annotated[Positive, Field(le=2)]
    foot_lift: Annotated[NonNegative, Field(le=0.4)]
    berth: NonNegative
    patience: Positive
    room: tuple[Position, ...]
    characters: tuple[Text, ...]


class DoorConfig(Section):
    travel_time: Positive
    sensor_range: Positive
    hold_time: Positive


class LiftConfig(Section):
    speed: Annotated[Positive, Field(le=3)]
    acceleration: Annotated[Positive, Field(le=2)]
    door_time: Positive


class SortingConfig(Section):
    true_sizes: bool
    largest: tuple[Positive, Positive, Positive]
    thinnest: NonNegative
    roundness: Share
    image_noise: Annotated[NonNegative, Field(le=255)]


class DropConfig(Section):
    depth: Positive


class MapConfig(Section):
    resolution: Annotated[Positive, Field(ge=0.01, le=0.1)]
    switch_time: NonNegative


class ApiConfig(Section):
    result_hold: NonNegative
    starts_with_result: bool
    detection_features: bool
    detection_weights: Path | None


class LockstepConfig(Section):
    call_cost: Annotated[Positive, Field(le=10)]


class ShortcutConfig(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: Text
    name: Text
    command: Text
    arguments: dict[str, Any] = Field(default_factory=dict)
    or_first: bool = False


class Config(Section):
    version: Version
    identity: IdentityConfig
    clock: ClockConfig
    body: BodyConfig
    pin: PinConfig
    drive: DriveConfig
    manual: ManualConfig
    front_stop: FrontStopConfig
    cliff: CliffConfig
    collision: CollisionConfig
    sweep_gate: SweepGateConfig
    battery: BatteryConfig
    lidar: LidarConfig
    cameras: CamerasConfig
    torch: TorchConfig
    object_detection: DetectionConfig
    imu: ImuConfig
    odometry: OdometryConfig
    localization: LocalizationConfig
    sighting: SightingConfig
    navigation: NavigationConfig
    fleet: FleetConfig
    nav2: Nav2Config
    docking: DockingConfig
    commands: CommandsConfig
    speaker: SpeakerConfig
    auto_homing: AutoHomingConfig
    shelf: ShelfConfig
    parcel: ParcelConfig
    charger: ChargerConfig
    people: PeopleConfig
    door: DoorConfig
    lift: LiftConfig
    sorting: SortingConfig
    drop: DropConfig
    map: MapConfig
    api: ApiConfig
    lockstep: LockstepConfig
    shortcuts: tuple[ShortcutConfig, ...]

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        for name, rate in (("lidar", self.lidar.rate), ("cameras", self.cameras.rate)):
            divides = self.clock.control_rate % rate == 0
            require(divides, f"{name}.rate must divide clock.control_rate")
        require(self.shelf.underside > self.body.height, "shelf.underside must exceed body.height")
        require(
            self.shelf.width - 2 * self.shelf.leg_size > self.body.width,
            "shelf.width must leave more than body.width between the legs",
        )
        return self
