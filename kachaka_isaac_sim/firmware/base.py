"""The mobile base: the firmware below the commands, from the readings to the wheels."""

import math

import numpy as np

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.firmware.drive import Drive, Velocity
from kachaka_isaac_sim.firmware.fleet import Broadcast, Fleet, Intent
from kachaka_isaac_sim.firmware.front_stop import FrontStop
from kachaka_isaac_sim.firmware.kernels import rows_near
from kachaka_isaac_sim.firmware.legs import Guard, Leg
from kachaka_isaac_sim.firmware.lidar import Lidar, Surroundings
from kachaka_isaac_sim.firmware.localization import Belief, ImuReading, Localization, Odometry
from kachaka_isaac_sim.firmware.memory import Memory
from kachaka_isaac_sim.firmware.pose_error import PoseError
from kachaka_isaac_sim.firmware.safety import Safety
from kachaka_isaac_sim.firmware.speaker import Speaker
from kachaka_isaac_sim.firmware.teleop import ManualControl, RemoteVelocity
from kachaka_isaac_sim.geometry import Floats, Pose
from kachaka_isaac_sim.hardware import GRAVITY, Hardware, Relocation
from kachaka_isaac_sim.noise import Noise
from kachaka_isaac_sim.scene.models.bodies import shelf_outline
from kachaka_isaac_sim.scene.zones import inside

_LEVEL_AT_REST = ImuReading(0.0, 0.0, (0.0, 0.0, 0.0), (0.0, 0.0, GRAVITY))
_FALLEN = 9.1  # m/s² of gravity along its own z: a tilt of 22°, beyond any ramp
_FEW = 3  # peers, among which a search costs more than it saves


class MobileBase:
    """Commands and navigators read it, and move it by yielding velocities."""

    def __init__(
        self,
        name: str,
        config: Config,
        hardware: Hardware,
        clock: Clock,
        memory: Memory,
        remote_localization: bool,
        seed: int,
    ) -> None:
        self.name, self.config, self.hardware, self.clock = name, config, hardware, clock
        self.memory, self._remote_localization = memory, remote_localization
        self.lidar, self.surroundings = Lidar(config.lidar, hardware, clock), Surroundings()
        self.imu = Feed(_LEVEL_AT_REST)
        self.noise = Noise(seed, name)
        error = PoseError(config.localization, self.noise, clock.period)
        # A localiser outside the robot has errors of its own.
        self.is_in_a_drop = False
        self.localization = Localization(
            clock, error if error.exists and not remote_localization else None
        )
        self.odometry = Odometry(config.body, clock)
        self.front_stop, self.safety = FrontStop(config), Safety(config, hardware, clock)
        self.drive = Drive(config, hardware, self.front_stop, self.safety)
        self.manual = ManualControl(config, clock)
        self.remote_velocity = RemoteVelocity(config.manual, clock)
        self.speaker = Speaker(config.speaker, clock)
        self.broadcast = Broadcast(name, config, memory)
        self._fleet: dict[int, Broadcast] = {}  # the others, by their rows of `_extents`
        self._extents, self._peer_rows = np.empty((0, 6)), np.empty(0, np.int64)
        self.peers: list[Broadcast] = []  # those of the fleet that are on its map
        self.guard: Guard | None = None
        self.carried = ""  # the id of the shelf on the pin
        self.relocations = self._ready_at = 0  # the second is a tick
        self._wheels_still = True
        hardware.shelf.listen(self._on_shelf)
        memory.shelves.listen(self._set_top_speed)
        self.safety.pause_began.listen(self._stop_for_pause)

    @property
    def towing(self) -> bool:
        return bool(self.carried)

    @property
    def charging(self) -> bool:
        return self.hardware.charging

    @property
    def intent(self) -> Intent:
        return self.broadcast.intent

    @property
    def at_rest(self) -> bool:
        return self._wheels_still and not (self.drive.linear or self.drive.angular)

    @property
    def is_ready(self) -> bool:
        """It is not for a while after a switch of maps."""
        return self.clock.tick >= self._ready_at

    def begin_loading_map(self) -> None:
        self._ready_at = self.clock.deadline(self.config.map.switch_time)

    def top_speed_with(self, shelf_id: str) -> float:
        """With no id, alone."""
        drive = self.config.drive
        if not shelf_id:
            return drive.max_linear_vel_auto
        is_slow = any(s.id == shelf_id and s.is_slow for s in self.memory.shelves.value)
        return min(drive.max_linear_vel_towing, drive.max_linear_vel_low if is_slow else math.inf)

    def join(self, fleet: Fleet) -> None:
        """From now on it hears the others, and tells them where it is."""
        self._fleet = {
            n: each for n, each in enumerate(fleet.members) if each is not self.broadcast
        }
        self._extents = fleet.extents
        for peer in self._fleet.values():
            peer.shelves_seen.listen(self.memory.take_in)
            peer.map_id.listen(self._find_peers)
        if self._fleet:
            self.memory.map_id.listen(self._find_peers)
            self._find_peers("")
            self._tell_pose(self.localization.belief.value)
            self.localization.belief.listen(self._tell_pose)

    def peers_near(self, way: Floats, reach: float) -> list[Broadcast]:
        """All that stand within `reach` of the poses or have a way there, and perhaps more."""
        if len(self.peers) < _FEW:
            return self.peers
        rows = rows_near(self._extents, self._peer_rows, way, reach)
        return [self._fleet[row] for row in rows.tolist()]

    def set_guard(self, guard: Guard) -> None:
        self.guard = guard

    def announce(self, leg: Leg) -> None:
        """Call before driving it. Raises RefusedError if a guard forbids it."""
        if self.guard:
            self.guard([leg])

    def actuate(self, autonomous: Velocity | None) -> None:
        """Runs before each control period. A command has the wheels first, and manual mode last."""
        self.safety.advance()
        by_hand = self.manual.advance()
        zones, (x, y, _) = self.memory.zones, self.localization.pose
        self.drive.zone_speed = zones.speed_at(x, y) if zones.slow else math.inf
        if not self.safety.paused:
            self.drive.run(*(autonomous or self.remote_velocity.value or by_hand))

    def sense(self, under_command: bool) -> None:
        """Runs after each control period. `under_command`: one that moves the robot is running."""
        left, right, turn, self._wheels_still, spin, acceleration, pose = self.hardware.motion
        odometry_pose = self.odometry.advance(left, right, turn)
        self.imu.publish(ImuReading(self.clock.time, odometry_pose.yaw, spin, acceleration))
        self.is_in_a_drop = self.safety.over_edge and acceleration[2] < _FALLEN
        if self.localization.error:
            self.localization.let_error_change(self.drive.linear, self.charging)
        self.localization.update(pose, odometry_pose)
        if self.carried:
            self.drive.observe_load(turn * self.clock.rate)
        if slopes := self.memory.zones.slopes:
            is_on_slope = bool(inside(slopes, np.array(self.localization.pose[:2])))
            self.drive.observe_slope((left + right) / 2, is_on_slope and not self.safety.paused)
        in_use = (
            under_command
            or not self.at_rest
            or self.manual.enabled.value
            or self._remote_localization
        )
        if self.peers:
            self.broadcast.is_paused = self.safety.paused
            if not self.at_rest or (under_command and self.intent.heard_at < 0):
                self.intent.progress_at = self.clock.tick
        if scan := self.lidar.read(in_use):
            self.front_stop.observe(scan)
            self.surroundings.note(self.localization.local_pose, scan)

    @property
    def is_idle(self) -> bool:
        """Whether nothing about it would change, were it left alone with no command."""
        error = self.localization.error
        return (
            self.at_rest
            and not (self.manual.enabled.value or self._remote_localization)
            and self.remote_velocity.value is None
            and self.safety.is_steady
            and self.lidar.is_steady
            and (error is None or error.is_steady)
        )

    def repeat_readings(self) -> None:
        """In place of `sense` while it rests. It changes nothing that the robot decides by."""
        now, motion = self.clock.time, self.hardware.motion
        self.odometry.stand()
        yaw = self.odometry.fused.value.pose.yaw
        self.imu.publish(ImuReading(now, yaw, motion.angular_velocity, motion.acceleration))
        self.localization.belief.publish(self.localization.belief.value._replace(time=now))
        self.lidar.catch_up(after=self.lidar.scan.value.time)

    def resume(self) -> None:
        """After a rest."""
        if scan := self.lidar.catch_up(after=-math.inf):
            self.front_stop.observe(scan)

    def set_manual_mode(self, enabled: bool) -> None:
        if not enabled:
            self.manual.disable()
        elif self.safety.paused:
            raise RobotError(ErrorCode.MANUAL_IN_PAUSE)
        else:
            self.manual.enable(on_charger=self.charging)

    def relocate(
        self, relocation: Relocation, new_world: bool = False, restart_odometry: bool = False
    ) -> None:
        """The robot has been put down somewhere. In a `new_world`, no command may be running."""
        self.relocations += 1
        self._wheels_still, self.is_in_a_drop = True, False
        self.drive.halt()
        # SLAM lays its map's frame on the odometry's, and the locations are in the world's.
        origin = relocation.pose if self._remote_localization else Pose()
        self.odometry.jump(relocation.move, origin if restart_odometry else None)
        if restart_odometry and self._remote_localization:
            self.localization.follow(Pose())
        self.localization.jump(relocation.pose, self.odometry.fused.value.pose)
        if new_world:
            self.localization.restart_local_frame()
        self.surroundings.start_from(self.localization.local_pose, relocation.all_around)
        self._forget_towed_legs()
        self.lidar.scan_now()
        self.front_stop.observe(self.lidar.latest)

    def reset(self) -> None:
        """Forget the run so far. A relocation must follow."""
        self.noise.restart()
        self._ready_at = 0
        self.broadcast.intent = Intent()
        self.manual.disable()
        self.lidar.reset()
        self.front_stop.reset()
        self.safety.resume()
        self.speaker.reset()

    def _find_peers(self, _: str) -> None:
        own = self.memory.map_id.value
        rows = [row for row, each in self._fleet.items() if each.map_id.value == own]
        self.peers, self._peer_rows = [self._fleet[row] for row in rows], np.array(rows, np.int64)

    def _tell_pose(self, _: Belief) -> None:
        self.broadcast.stand_at(self.localization.pose)

    def _set_top_speed(self, _: object) -> None:
        self.drive.top_speed = self.top_speed_with(self.carried)

    def _on_shelf(self, shelf_id: str) -> None:
        self.carried = self.broadcast.carried = shelf_id
        self._set_top_speed(None)
        self._forget_towed_legs()

    def _forget_towed_legs(self) -> None:
        if self.carried:
            outline = shelf_outline(self.config.shelf).grown(self.config.pin.capture_distance)
            self.surroundings.erase(self.localization.local_pose, outline)

    def _stop_for_pause(self, _: None) -> None:
        self.drive.halt()
        self.manual.disable()
        self.remote_velocity.ignore_stragglers()
