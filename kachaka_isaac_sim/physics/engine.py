"""What the simulation needs of a physics engine. Only the simulation thread calls any of it."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.config.sensors import CameraConfig
from kachaka_isaac_sim.geometry import Floats, Placed, Pose, Pose3, Quaternion, Vector3
from kachaka_isaac_sim.scene.body import Body
from kachaka_isaac_sim.scene.optics import Window
from kachaka_isaac_sim.scene.world import World


class ChassisState(NamedTuple):
    """Ground truth. Pairs are left, right."""

    pose: Pose
    orientation: Quaternion
    forward_speed: float  # m/s
    angular_velocity: Sequence[float]  # rad/s about the robot's x, y and z
    world_velocity: Sequence[float]  # m/s along the world's x, y and z
    wheel_angles: Sequence[float]  # rad
    wheel_speeds: Sequence[float]  # rad/s
    wheel_torques: Sequence[float]  # N·m


class Twist(NamedTuple):
    """How a body's frame moves, along and about the world's axes."""

    linear: Vector3 = (0.0, 0.0, 0.0)  # m/s
    angular: Vector3 = (0.0, 0.0, 0.0)  # rad/s


class Chassis(Protocol):
    """One robot's hardware."""

    def state(self) -> ChassisState: ...

    def set_wheel_speeds(self, left: float, right: float) -> None:
        """Targets in rad/s, which hold until the next call."""

    def steps_seen(self) -> tuple[bool, bool]:
        """Whether the left and the right step sensor find no floor."""

    def touching(self) -> Sequence[str]:
        """The whole bodies that the hull or the coupled shelf touches.

        A parcel counts only while it is on the floor, and a sill never does.
        """

    def cast_rays(self, origin: Floats, directions: Floats, max_range: float) -> Floats:
        """Distances along unit `directions` (n, 3) from `origin` (3,), or infinity for a miss.

        Both are in the robot's frame, held level. The rays are level too, and no higher than the
        LiDAR. The robot does not see itself.
        """

    def couple(self, shelf: str, flipped: bool) -> None:
        """Hold a shelf centred on the pin: facing as the robot does, or the other way."""

    def release(self) -> None: ...

    def fall_asleep(self) -> bool:
        """Let the body sleep once it is still. Returns whether it does; then a stir is news."""

    def wake(self) -> None:
        """It stays awake until `fall_asleep`. Call it before the wheels are told to turn."""


class Shot(NamedTuple):
    """What to render: one camera's view at one instant, which may lie a little in the past."""

    mount: str | None  # the body in whose frame the camera is given; None: the world
    camera: CameraConfig
    poses: Mapping[str, Placed]  # of every body that can move

    def mount_pose(self, world: World) -> Placed:
        if self.mount is None:
            return Pose()
        return self.poses.get(self.mount) or world.body(self.mount).start


class Renderer(Protocol):
    """Images are indexed [row, column] from the top left. A robot does not see itself."""

    def colour(self, shot: Shot, torch: float) -> NDArray[np.uint8]:
        """RGB. `torch`, from 0 to 1, is the light that shines along this camera."""

    def depth(self, shot: Shot) -> NDArray[np.float32]:
        """Metres along the camera's axis."""

    def instances(
        self, shot: Shot, window: Window
    ) -> tuple[NDArray[np.signedinteger], NDArray[np.float32]]:
        """For each pixel of the window: its index in `World.bodies`, or -1; and its depth."""


class Engine(Protocol):
    """A world in motion. Bodies go by their names in the `World` that it was built from."""

    @property
    def world(self) -> World: ...

    @property
    def is_asleep(self) -> bool:
        """Whether a step would change nothing."""

    def step(self, count: int = 1, on_news: Callable[[str], None] | None = None) -> None:
        """Advance by that many physics periods.

        After each, `on_news` gets the robots that may have news: from `steps_seen`, from
        `touching`, or of a stir in their sleep.
        """

    def chassis(self, robot: str) -> Chassis: ...

    def pose_of(self, body: str) -> Pose:
        """`placement` seen from above."""

    def placement(self, body: str) -> Pose3:
        """Where the frame of any body is now."""

    def velocity(self, body: str) -> Twist:
        """Zero for a body that is fixed or scripted."""

    def teleport(self, body: str, pose: Placed) -> None:
        """Put a robot or a free body there, at rest. What it carries stays behind."""

    def set_velocity(self, body: str, linear: Vector3) -> None:
        """Of a free body that does not turn, in m/s along the world's axes."""

    def move(self, placed: Mapping[str, Placed]) -> None:
        """Put scripted bodies where they are for the coming steps. Nothing can push them."""

    def set_joint_target(self, body: str, position: float) -> None:
        """For a body on a `Joint`. It holds until the next call; the joint's limits hold always."""

    def joint_position(self, body: str) -> float:
        """Where it truly is, which a load or an obstacle may keep from the target."""

    def set_belt_speed(self, body: str, speed: float) -> None:
        """For a `Belt`, in m/s along its own x."""

    def cast_rays(
        self, mount: str | None, origin: Floats, directions: Floats, max_range: float
    ) -> Floats:
        """Distances along unit `directions` (n, 3) from `origin` (3,), or infinity for a miss.

        Both are in the frame of the body `mount`, which the rays pass through, or of the world.
        """

    def load(self, world: World) -> None:
        """Start afresh in `world`: the same or another, with the same robots.

        Shelves must have been released. Each `Chassis` stays valid.
        """

    def rebuild(self, world: World) -> None:
        """Go on in a world with the same robots. Any other body may come or go.

        Those that can move, and are in both worlds, keep their places, motion, targets and pins.
        """

    def check_cameras(self) -> None:
        """Raises UnavailableError if `renderer` would. May be slow; any thread may call it."""

    def renderer(self) -> Renderer:
        """Valid until the next `load` or `rebuild`. Making the first one may be slow."""

    def close(self) -> None: ...


@runtime_checkable
class LeapingEngine(Engine, Protocol):
    """One that can take a longer step, and take it back."""

    def leap(self, steps: int) -> Sequence[str]:
        """Advance by that many physics periods at once. Returns the robots that may have news."""

    def undo_leap(self) -> None:
        """Call right after `leap`."""


def kept_bodies(before: World, after: World) -> list[Body]:
    """Those of `after` whose state a rebuild keeps: the same name, moving in the same way."""
    ways = {body.name: (body.kind, type(body.motion)) for body in before.bodies}
    return [
        body
        for body in after.bodies
        if (body.can_move or body.motion) and ways.get(body.name) == (body.kind, type(body.motion))
    ]
