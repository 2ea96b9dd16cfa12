"""Serves each robot on a port of its own, from one background thread."""

import asyncio
import errno
import re
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

import grpc

from kachaka_isaac_sim.api import pb2
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.feeds import Event
from kachaka_isaac_sim.frontends.grpc.control_service import control_methods
from kachaka_isaac_sim.frontends.grpc.endpoint import Endpoint
from kachaka_isaac_sim.frontends.grpc.network_faults import FaultyNetwork
from kachaka_isaac_sim.frontends.grpc.rpcs.cameras import CameraRpcs, PerceptionRpcs
from kachaka_isaac_sim.frontends.grpc.rpcs.commands import CommandRpcs
from kachaka_isaac_sim.frontends.grpc.rpcs.controls import ControlRpcs, SoundRpcs
from kachaka_isaac_sim.frontends.grpc.rpcs.layout import LayoutRpcs
from kachaka_isaac_sim.frontends.grpc.rpcs.maps import MapRpcs
from kachaka_isaac_sim.frontends.grpc.rpcs.sensors import PoseRpcs, SensorRpcs
from kachaka_isaac_sim.frontends.grpc.rpcs.status import StatusRpcs
from kachaka_isaac_sim.frontends.grpc.wire import hang_up
from kachaka_isaac_sim.scene.files.bundle import MapStore
from kachaka_isaac_sim.sim.runner import Runner

Unary = Callable[[Any, Any], Awaitable[Any]]

_LAST_PORT = 65535
_GOODBYE = 0.5  # s for connections to close, after which gRPC cuts them off
_NEVER = 2**31 - 1  # ms
_OPTIONS = (
    ("grpc.so_reuseport", 0),  # or a second simulator would share the port in silence
    # Well above every upload limit, so that too much gets an error result and not a broken call.
    ("grpc.max_receive_message_length", 256_000_000),
    # Clients may ping as often as they like.
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 0),
    ("grpc.http2.max_ping_strikes", 0),
    # Our own pings find a client that vanished without closing, and end its polls.
    ("grpc.keepalive_time_ms", 120_000),
    ("grpc.keepalive_timeout_ms", 120_000),
    ("grpc.http2.max_pings_without_data", 0),
    # It does so by TCP, as a stall leaves the answers unread and must not end in an error of ours.
    ("grpc.http2.ping_timeout_ms", _NEVER),
    ("grpc.http2.settings_timeout", _NEVER),
)


class _Services(grpc.GenericRpcHandler):
    def __init__(self, methods: dict[str, Any], called: Event[None]) -> None:
        self.methods, self._called = methods, called

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> Any:
        self._called.emit(None)
        return self.methods.get(handler_call_details.method)


class ApiServer:
    def __init__(self, loop: asyncio.AbstractEventLoop, epoch: int | None = None) -> None:
        """With an `epoch`, in ns, stamps count from it and take no heed of the wall clock."""
        self.loop, self._epoch = loop, epoch
        self.called: Event[None] = Event()  # over the network
        self._services: list[_Services] = []
        self.addresses: list[str] = []  # HOST:PORT of each robot
        self._servers: list[grpc.aio.Server] = []
        self.endpoints: list[Endpoint] = []

    async def start(self, runner: Runner, maps: MapStore, host: str, first_port: int) -> None:
        # Held for good. Or the last server to be freed, perhaps as Python exits, would shut gRPC's
        # poller down, which prints an empty error there.
        grpc.aio.init_grpc_aio()
        bracketed = f"[{host}]" if ":" in host else host
        for index in range(len(runner.simulation.robots)):
            port = first_port + index if first_port else 0
            if port > _LAST_PORT:
                raise InputError(f"--port {first_port} leaves too few ports for the robots")
            _check_free(host, port)
            self.endpoints.append(endpoint := Endpoint(runner, index, self._epoch))
            methods = kachaka_methods(endpoint, maps) | control_methods(endpoint)
            self._services.append(services := _Services(methods, self.called))
            server = grpc.aio.server(handlers=[services], options=_OPTIONS)
            try:
                port = server.add_insecure_port(f"{bracketed}:{port}")
            except RuntimeError:
                raise InputError(f"cannot listen on {host}:{port}; change --port") from None
            await server.start()
            self._servers.append(server)
            endpoint.wire.port = port
            self.addresses.append(f"{bracketed}:{port}")

    def handler_of(self, robot: int, path: str) -> Any:
        """For a call that comes by another way than gRPC's own. None if there is no such method."""
        return self._services[robot].methods.get(path)

    def wrap_unary(self, around: Callable[[int, str, Unary], Unary]) -> None:
        """`around` gets the robot, the path and the method of each plain RPC of the robot's API."""
        for robot, services in enumerate(self._services):
            for path, handler in services.methods.items():
                if handler.unary_unary and path.startswith(f"/{pb2.DESCRIPTOR.package}."):
                    wrapped = around(robot, path, handler.unary_unary)
                    services.methods[path] = handler._replace(unary_unary=wrapped)

    def settle(self) -> None:
        """From another thread: waits until clients can see all that has happened so far."""

        async def settle_all() -> None:
            for endpoint in self.endpoints:
                await endpoint.results.settle()

        asyncio.run_coroutine_threadsafe(settle_all(), self.loop).result()

    async def stop(self) -> None:
        stops = [asyncio.create_task(server.stop(_GOODBYE)) for server in self._servers]
        await asyncio.sleep(0)  # they stop listening
        hang_up([endpoint.wire.port for endpoint in self.endpoints])
        for endpoint in self.endpoints:
            endpoint.wire.close()
        await asyncio.gather(*stops)
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)


@contextmanager
def serving(runner: Runner, maps: MapStore, host: str, first_port: int) -> Iterator[ApiServer]:
    """Enter it before the runner runs, and leave it after the runner has stopped."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, name="grpc", daemon=True)
    thread.start()
    server = ApiServer(loop)
    try:
        asyncio.run_coroutine_threadsafe(
            server.start(runner, maps, host, first_port), loop
        ).result()
        yield server
    finally:
        asyncio.run_coroutine_threadsafe(server.stop(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def _check_free(host: str, port: int) -> None:
    """gRPC reports a failure to bind without its cause, and after pages of its own log."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server(address[:2], family=family).close()
    except (OSError, UnicodeError) as error:
        code = getattr(error, "errno", None)
        if code == errno.EADDRINUSE:
            reason = (
                f"port {port} is in use; stop what holds it, or change --port (0: any free one)"
            )
        elif code == errno.EACCES:
            reason = f"port {port} needs privileges; choose a --port above 1023"
        else:
            reason = f"--host {host!r} is not an address of this machine; try 127.0.0.1"
        raise InputError(reason) from None


_HANDLER_KINDS: dict[tuple[bool, bool], Callable[..., Any]] = {  # by who streams: client, server
    (False, False): grpc.unary_unary_rpc_method_handler,
    (False, True): grpc.unary_stream_rpc_method_handler,
    (True, False): grpc.stream_unary_rpc_method_handler,
}


def kachaka_methods(endpoint: Endpoint, maps: MapStore) -> dict[str, Any]:
    """The official service's handlers, by their paths."""
    topics = (
        CameraRpcs(endpoint),
        CommandRpcs(endpoint),
        ControlRpcs(endpoint),
        LayoutRpcs(endpoint),
        MapRpcs(endpoint, maps),
        PerceptionRpcs(endpoint),
        PoseRpcs(endpoint),
        SensorRpcs(endpoint),
        SoundRpcs(endpoint),
        StatusRpcs(endpoint),
    )
    service = pb2.DESCRIPTOR.services_by_name["KachakaApi"]
    handlers, network = {}, FaultyNetwork(endpoint)
    for method in service.methods:
        name = re.sub(r"(?<!^)(?=[A-Z])", "_", method.name).lower()
        if not (owners := [topic for topic in topics if hasattr(topic, name)]):
            continue  # it is of a later release
        implementation = getattr(owners[0], name)
        handlers[method.name] = _HANDLER_KINDS[method.client_streaming, method.server_streaming](
            network.around_streaming(implementation)
            if method.server_streaming
            else network.around_unary(implementation, method.name == "RestartRobot"),
            request_deserializer=getattr(pb2, method.input_type.name).FromString,
            response_serializer=getattr(pb2, method.output_type.name).SerializeToString,
        )
    return {f"/{service.full_name}/{name}": handler for name, handler in handlers.items()}
