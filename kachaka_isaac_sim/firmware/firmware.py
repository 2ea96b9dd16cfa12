"""One robot's whole computer: its mobile base, its navigator and its command server."""

import re
from collections.abc import Sequence

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.feeds import Event
from kachaka_isaac_sim.firmware.base import MobileBase
from kachaka_isaac_sim.firmware.commands.auto_homing import AutoHoming
from kachaka_isaac_sim.firmware.commands.by_name import shortcut_commands
from kachaka_isaac_sim.firmware.commands.model import Journey
from kachaka_isaac_sim.firmware.commands.server import CommandServer
from kachaka_isaac_sim.firmware.memory import Memory, TaughtMap
from kachaka_isaac_sim.firmware.navigation.navigator import Navigator
from kachaka_isaac_sim.firmware.navigation.remote import RemoteNavigator
from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.hardware import Hardware, Relocation
from kachaka_isaac_sim.scene.site import reported_size


class Firmware:
    """Call `boot` once, then `control` before and `sense` after each control period."""

    def __init__(
        self,
        name: str,
        config: Config,
        hardware: Hardware,
        clock: Clock,
        maps: Sequence[TaughtMap],
        number: int = 0,
        remote: bool = False,
        seed: int = 0,
    ) -> None:
        """`number` counts a fleet from 0. `remote`: other processes navigate and localise."""
        memory = Memory(maps, reported_size(config.shelf))
        self.base = base = MobileBase(name, config, hardware, clock, memory, remote, seed)
        self.serial_number = _serial_number(config.identity.serial_number, number)
        self.remote_navigator = RemoteNavigator(base) if remote else None
        self.navigator = _navigator(base, self.remote_navigator)
        self.commands = CommandServer(base, self.navigator)
        self.auto_homing = AutoHoming(base, self.commands)
        self.shortcuts = shortcut_commands(config.shortcuts)
        self.was_reset: Event[bool] = Event()  # with whether the map was cleared
        hardware.shelf_lost.listen(self._on_shelf_lost)
        hardware.lidar_failed.listen(self._on_lidar)

    def boot(self, relocation: Relocation) -> None:
        self.base.relocate(relocation, new_world=True, restart_odometry=True)

    def control(self) -> None:
        """Decide the wheel speeds for the coming control period."""
        self.auto_homing.advance()
        self.base.actuate(self.commands.advance())

    def sense(self) -> None:
        self.base.sense(self.commands.moving)

    def idle_until(self) -> float:
        """The tick up to which `control` and `sense` may be left out, if nothing happens to it."""
        return self.auto_homing.due if not self.commands.is_busy and self.base.is_idle else 0

    def resume(self) -> None:
        """Call when they have been left out."""
        self.base.resume()
        self.auto_homing.advance()

    def believe(self, pose: Pose) -> None:
        self.base.localization.believe(pose)
        self.navigator.reset()  # its obstacles were placed by the old belief

    def relocalize(self) -> None:
        self.base.localization.recover()
        self.navigator.reset()

    def switch_map(self, map_id: str, pose: Pose, keep_shelf: bool = False) -> None:
        """To one of its maps, on which it then believes itself to be at `pose`, or near it."""
        base, memory = self.base, self.base.memory
        is_another = map_id != memory.map_id.value
        self.commands.cancel_all()
        if is_another and base.carried and keep_shelf:
            memory.select_with_shelf(map_id, base.carried, pose)
        else:
            if is_another and base.carried:  # for all that it knows, it still stands on this map
                memory.remember_shelf_at(base.carried, base.localization.pose)
                base.hardware.lower_pin()
            memory.select(map_id)
        if is_another and base.localization.would_match(pose):
            self.relocalize()
        else:
            self.believe(pose)
        base.begin_loading_map()

    def unload_map(self) -> None:
        self.base.memory.set_loaded(False)
        self.commands.fail_move(RobotError(ErrorCode.NO_MAP), Journey)

    def enter_world(self, relocation: Relocation) -> None:
        """It has been put down in another world, whose maps its memory has learnt."""
        self.base.relocate(relocation, new_world=True)
        self.navigator.reset()

    def reset(self, relocation: Relocation, clear_map: bool) -> None:
        base = self.base
        base.reset()
        base.relocate(relocation, new_world=True, restart_odometry=clear_map)
        base.manual.ignore_stragglers()
        base.remote_velocity.ignore_stragglers()
        self.navigator.reset()
        self.auto_homing.reset()
        self.commands.reset()  # late: whoever hears of it finds everything else reset
        self.was_reset.emit(clear_map)

    def _on_shelf_lost(self, shelf_id: str) -> None:
        self.base.memory.remember_shelf_at(shelf_id, self.base.localization.pose)
        self.commands.fail_move(RobotError(ErrorCode.NO_SHELF_DOCKED, f"{shelf_id} came off"))

    def _on_lidar(self, failed: bool) -> None:
        if failed:
            self.commands.fail_move(RobotError(ErrorCode.FATAL_FAULT))


def _navigator(base: MobileBase, remote: RemoteNavigator | None) -> Navigator:
    # Its compiled code takes most of a second to load, which `ctl` has no need to wait for.
    from kachaka_isaac_sim.firmware.navigation.assisted import AssistedNavigator
    from kachaka_isaac_sim.firmware.navigation.builtin import BuiltinNavigator

    return AssistedNavigator(base, remote) if remote else BuiltinNavigator(base)


def _serial_number(first: str, index: int) -> str:
    """Counts on from the digits at the end of the first robot's."""
    stem, digits = re.split(r"(?=\d*$)", first, maxsplit=1)
    return f"{stem}{int(digits or 1) + index:0{len(digits)}}" if index else first
