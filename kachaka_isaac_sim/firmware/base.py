"""Puts the robot's parts together and runs them in order."""

import math
import re
from collections.abc import Sequence

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.drive import Drive
from kachaka_isaac_sim.firmware.fleet import Intent
from kachaka_isaac_sim.firmware.front_stop import FrontStop
from kachaka_isaac_sim.firmware.legs import Guard, Leg
from kachaka_isaac_sim.firmware.lidar import Surroundings
from kachaka_isaac_sim.firmware.localization import Localization, Odometry
from kachaka_isaac_sim.firmware.memory import Memory
from kachaka_isaac_sim.firmware.safety import Safety
from kachaka_isaac_sim.firmware.speaker import Speaker
from kachaka_isaac_sim.firmware.teleop import ManualControl, RemoteVelocity
from kachaka_isaac_sim.geometry import Pose, wrap_angle
from kachaka_isaac_sim.noise import Noise
from kachaka_isaac_sim.physics.engine import Engine
from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.models.bodies import shelf_outline
from kachaka_isaac_sim.systems.robot.battery import Battery
from kachaka_isaac_sim.systems.robot.cameras import Cameras, Torches
from kachaka_isaac_sim.systems.robot.docking_sensor import Sighting
from kachaka_isaac_sim.systems.robot.lidar import Lidar
from kachaka_isaac_sim.systems.robot.pin import Coupling
from kachaka_isaac_sim.systems.robot.sensors import Imu

Velocity = tuple[float, float]  # m/s forward, rad/s counter-clockwise

_RESTING_WHEEL = 0.03  # rad/s


class Robot:
    def __init__(
        self,
        name: str,
        config: Config,
        engine: Engine,
        clock: Clock,
        seed: int,
        remote_localization: bool,
    ) -> None:
        self.name, self.config, self.clock = name, config, clock
        self._engine, self._remote_localization = engine, remote_localization
        self._chassis = chassis = engine.chassis(name)
        self._noise = noise = Noise(seed, name)
        self.truth = truth = chassis.state()  # for sensors and front ends, never for decisions

        self.memory = Memory(engine.world, name)
        self.lidar = Lidar(config, chassis, clock, noise.stream("lidar"))
        self.imu = Imu(config.imu, clock, noise.stream("imu"), truth)
        self.odometry = Odometry(config, clock, noise.stream("odometry"), truth)
        self.localization = Localization(
            config.localization, clock, noise.stream("localization"), truth.pose
        )
        self.sighting = Sighting(config, engine, chassis, noise.stream("sighting"))
        self.surroundings = Surroundings()
        self.battery = Battery(config, clock)
        self.coupling = Coupling(config.pin, engine, chassis)
        self.front_stop = FrontStop(config)
        self.safety = Safety(config, chassis, clock)
        self.drive = Drive(config, chassis, self.front_stop, self.safety, self.coupling)
        self.manual = ManualControl(config, clock)
        self.remote_velocity = RemoteVelocity(config.manual, clock)
        self.torches = Torches()
        self.speaker = Speaker(config.speaker, clock)
        self.cameras = Cameras(config, engine, name, noise)

        # Of its peers it knows the intent, the believed pose and the shelf.
        self.peers: list[Robot] = []
        self.guard: Guard | None = None
        self.intent = Intent()
        self.serial_number = _serial_number(config.identity.serial_number, self.memory.number)
        self.teleports = 0
        self.coupling.shelf_id.listen(self._forget_towed_legs)
        self.safety.pause_began.listen(self._stop_for_pause)
        self.reset(clear_map=True)

    @property
    def at_rest(self) -> bool:
        left, right = self.truth.wheel_speeds
        told_to_move = self.drive.linear or self.drive.angular
        return not told_to_move and abs(left) < _RESTING_WHEEL and abs(right) < _RESTING_WHEEL

    def join(self, fleet: Sequence["Robot"]) -> None:
        """From now on it hears the others, and they learn where it leaves a shelf."""
        self.peers = [robot for robot in fleet if robot is not self]
        self.memory.remembered.listen(self._tell_of_shelves)

    def announce(self, *legs: Leg) -> None:
        """Call before driving them. Raises RefusedError if a guard forbids it."""
        if self.guard:
            self.guard(legs)

    def actuate(self, autonomous: Velocity | None) -> None:
        """Runs before each control period. A command has the wheels first, and manual mode last."""
        by_hand = self.manual.advance()
        if not self.safety.paused:
            self.drive.run(*(autonomous or self.remote_velocity.value or by_hand))

    def sense(self, under_command: bool) -> None:
        """Runs after each control period. `under_command`: one that moves the robot is running."""
        self.truth = truth = self._chassis.state()
        towing = self.coupling.towing
        self.odometry.sense(truth, self.imu.yaw_rate_bias)
        odometry_pose = self.odometry.fused.value.pose
        self.imu.sense(truth, odometry_pose.yaw)
        moving = not self.at_rest
        self.localization.sense(truth.pose, moving, odometry_pose)
        self.battery.advance(truth, towing, self._feel_charger())
        in_use = moving or under_command or self.manual.enabled.value or self._remote_localization
        if self.lidar.sense(towing, in_use, self.battery.charging):
            self.front_stop.observe(self.lidar.scan.value)
            self.surroundings.note(self.localization.local_pose, self.lidar.scan.value)

    def set_manual_mode(self, enabled: bool) -> None:
        if not enabled:
            self.manual.disable()
        elif self.safety.paused:
            raise RobotError(ErrorCode.MANUAL_IN_PAUSE)
        else:
            self.manual.enable(on_charger=self.battery.charging)

    def set_lidar_broken(self, broken: bool) -> None:
        self.lidar.is_broken = broken
        self.safety.set_lasting(*[ErrorCode.LIDAR_FAULT] * broken)

    def after_teleport(self, restart_odometry: bool = False) -> None:
        """Bring every sensor up to date with a body that was moved by decree."""
        self.teleports += 1
        self.drive.halt()
        self.truth = truth = self._chassis.state()
        self.imu.jump(truth)
        # SLAM lays its map's frame on the odometry's, and the locations are in the world's.
        origin = truth.pose if self._remote_localization else Pose()
        self.odometry.jump(truth, origin if restart_odometry else None)
        if restart_odometry and self._remote_localization:
            self.localization.follow(Pose())
        self.localization.jump(truth.pose, self.odometry.fused.value.pose)
        self._look_around()
        self.battery.report(self._feel_charger())
        self.lidar.scan_now(self.coupling.towing)
        self.front_stop.observe(self.lidar.scan.value)
        self.safety.watch()

    def enter_world(self, restart_odometry: bool = False) -> None:
        """The engine has just loaded a world."""
        self.memory.learn(self._engine.world)
        self._chargers = self._engine.world.bodies_of(Kind.CHARGER)
        self.after_teleport(restart_odometry)
        self.localization.restart_local_frame()
        self._look_around()

    def reset(self, clear_map: bool) -> None:
        """Forget the run so far. The engine has put the bodies back already."""
        self._noise.restart()
        self.intent = Intent()
        self.manual.disable()
        self.lidar.reset()
        self.battery.reset()
        self.front_stop.reset()
        self.safety.reset()
        self.torches.reset()
        self.speaker.reset()
        self.cameras.reset()
        self.enter_world(restart_odometry=clear_map)

    def _tell_of_shelves(self, _: None) -> None:
        for peer in self.peers:
            peer.memory.shelves.update(self.memory.shelves.value)

    def _look_around(self) -> None:
        self.surroundings.start_from(self.localization.local_pose, self.lidar.all_around())
        self._forget_towed_legs(self.coupling.shelf_id.value)

    def _forget_towed_legs(self, shelf_id: str) -> None:
        if shelf_id:
            outline = shelf_outline(self.config.shelf).grown(self.config.pin.capture_distance)
            self.surroundings.erase(self.localization.local_pose, outline)

    def _stop_for_pause(self, _: None) -> None:
        self.drive.halt()
        self.manual.disable()
        self.remote_velocity.ignore_stragglers()

    def _feel_charger(self) -> bool:
        (x, y, yaw), contact = self.truth.pose, self.config.charger
        self.safety.harmless_contact = ""
        for charger in () if self.coupling.towing else self._chargers:
            if (
                math.hypot(x - charger.pose.x, y - charger.pose.y) <= contact.contact_distance
                and abs(wrap_angle(yaw - charger.pose.yaw)) <= contact.contact_angle
            ):
                self.safety.harmless_contact = charger.name
        return bool(self.safety.harmless_contact)


def _serial_number(first: str, index: int) -> str:
    """Counts on from the digits at the end of the first robot's."""
    stem, digits = re.split(r"(?=\d*$)", first, maxsplit=1)
    return f"{stem}{int(digits or 1) + index:0{len(digits)}}" if index else first
