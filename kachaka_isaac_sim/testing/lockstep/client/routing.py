"""Sends the gRPC channels that are meant for a robot to the simulator."""

import importlib.abc
import re
import sys
import time
from collections.abc import Callable, Iterator
from types import ModuleType, SimpleNamespace
from typing import Any

from . import real
from .connection import Connection
from .native import Undo, replace

_ROBOT_PORT = "26400"
_THIS_MACHINE = ("localhost", "127.0.0.1", "[::1]", "0.0.0.0")


class Router:
    def __init__(self, connection: Callable[[], Connection]) -> None:
        """The connection is asked for each time, as a forked process makes a new one."""
        self._connection = connection
        self._real_hosts: list[str] = []
        self._undos: list[Undo] = []

    def patch(self) -> Iterator[Undo]:
        patches: dict[str, Callable[[ModuleType], None]] = {
            "grpc._channel": self._patch_channels,
            "grpc.aio._channel": self._patch_channels,
            "grpc._cython.cygrpc": self._keep_real_date,
            "grpc._server": self._keep_real_date,
            "kachaka_api.base": self._patch_name_lookup,
            "kachaka_api.aio.base": self._patch_name_lookup,
        }
        for name in patches.keys() & sys.modules.keys():
            patches.pop(name)(sys.modules[name])
        sys.meta_path.insert(0, finder := _AfterImport(patches))
        yield lambda: sys.meta_path.remove(finder)
        yield self._undo

    def _robot_at(self, target: str) -> int | None:
        """In a fleet, each real robot's host gets the next simulated one."""
        connection = self._connection()
        host, _, port = re.sub(r"^(dns:(//[^/]*/)?|ipv[46]:)", "", target).rpartition(":")
        for index, address in enumerate(connection.addresses):
            own_host, _, own_port = address.rpartition(":")
            if port == own_port and host in (own_host, *_THIS_MACHINE):
                return index
        if port != _ROBOT_PORT:
            return None
        if is_new := host not in self._real_hosts:
            self._real_hosts.append(host)
        index = self._real_hosts.index(host) % len(connection.addresses)
        if is_new:
            note = f"calls to {host}:{port} go to the simulated robot_{index + 1}"
            connection.outbox.append({"note": note})
        return index

    def _patch_channels(self, module: ModuleType) -> None:
        original, is_async = module.Channel, ".aio." in module.__name__

        def channel(target: str, options: Any, *more: Any, **named: Any) -> Any:
            if (robot := self._robot_at(target)) is None:
                return original(target, options, *more, **named)
            from .channel import Channel, Line

            line = Line(self._connection, robot, options)
            if not is_async:
                return Channel(line)
            from .aio_channel import AioChannel

            return AioChannel(line, (more[2] if len(more) > 2 else named.get("interceptors")) or ())

        self._undos.append(replace(module, "Channel", channel))
        self._keep_real_date(module)

    def _keep_real_date(self, module: ModuleType) -> None:
        """For the application's other services: gRPC's core compares deadlines with that."""
        if getattr(module, "time", None) is time:
            real_time = SimpleNamespace(**vars(time) | {"time": real.date})
            self._undos.append(replace(module, "time", real_time))

    def _patch_name_lookup(self, module: ModuleType) -> None:
        """The official client would first ask the network for the robot's name, and fail."""
        if original := getattr(module, "_resolve_target", None):

            def resolve(target: str) -> Any:
                return target if target.endswith(f":{_ROBOT_PORT}") else original(target)

            self._undos.append(replace(module, "_resolve_target", resolve))

    def _undo(self) -> None:
        while self._undos:
            self._undos.pop()()


class _AfterImport(importlib.abc.MetaPathFinder):
    """Patches each of some modules once it has been imported, if it ever is."""

    def __init__(self, patches: dict[str, Callable[[ModuleType], None]]) -> None:
        self._patches = patches

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name not in self._patches:
            return None
        others = (finder for finder in sys.meta_path if finder is not self)
        spec: Any = next(
            filter(None, (each.find_spec(name, path, target) for each in others)), None
        )
        if spec:
            execute = spec.loader.exec_module

            def execute_and_patch(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name:  # a loader may serve many modules
                    self._patches[name](module)

            spec.loader.exec_module = execute_and_patch
        return spec
