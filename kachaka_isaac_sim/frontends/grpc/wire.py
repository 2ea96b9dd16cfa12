"""Acts out a stalled or a dropped connection on the sockets of one robot's port.

No proxy stands between gRPC and its clients, so that ordinary calls pay nothing. In a stall, Linux
is told not to wake gRPC for what arrives, which then waits in the socket: pings too. The
simulator's own service shares the port, so a connection that calls it is left alone from then on.
"""

import ipaddress
import os
import socket
import stat
import sys
import threading
import time
import urllib.parse
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from kachaka_isaac_sim.frontends.grpc.control_client import SERVICE
from kachaka_isaac_sim.sim.simulation import Network

_Peer = tuple[str, int]  # host and port

# How a connection's first call of the simulator's service begins: plain, and in HPACK's code.
_CONTROL_PATHS = (f"/{SERVICE}/".encode(), bytes.fromhex("63a8c938fa8e241a95ef1ea4d87a18"))
_DEAF, _AWAKE = 1 << 22, 1  # bytes that must have arrived before a socket's reader wakes
_PEEK = 1 << 18  # bytes
_LOOK_PERIOD = 0.02  # s of wall time
_GRACE = 2.0  # s of wall time for a connection to be accepted, to make its call, or to be answered
_MOST_REMEMBERED = 32  # connections, beyond which those that have closed are forgotten
_CAN_STALL = sys.platform == "linux"


class Wire:
    """Any thread may call it."""

    def __init__(self) -> None:
        self.port = 0  # until the server listens
        self._network, self._lock = Network(), threading.Lock()
        self._controlling: set[_Peer] = set()
        self._spared: dict[_Peer, float] = {}  # until when, although the connection is down
        self._deadlines: dict[_Peer, float] = {}  # for those made while it is down to make a call
        self._watch_until = 0.0  # wall s; a connection may be accepted after the stall it met
        self._watcher: threading.Thread | None = None

    def follow(self, network: Network) -> None:
        """It has taken effect when this returns."""
        with self._lock:
            before, self._network = self._network, network
            if (before.stalled, before.is_down) == (network.stalled, network.is_down):
                return
            self._watch_until = time.monotonic() + _GRACE
            if not network.is_down:
                self._deadlines.clear()
                self._spared.clear()
            self._look(newcomers=before.is_down)
            if not self._watcher:
                self._watcher = threading.Thread(target=self._watch, name="wire", daemon=True)
                self._watcher.start()

    def note_control(self, peer: str) -> None:
        if (address := _parse(peer)) and address not in self._controlling:
            with self._lock:
                if len(self._controlling) > _MOST_REMEMBERED:
                    self._controlling &= {each for each, _ in _sockets([self.port]) if each}
                self._controlling.add(address)

    def spare(self, peer: str) -> None:
        """For a reply that is to get out although the connection drops."""
        if address := _parse(peer):
            with self._lock:
                self._spared[address] = time.monotonic() + _GRACE

    def turn_away(self, peer: str) -> None:
        """It has called the robot while the connection is down."""
        with self._lock:
            address = _parse(peer)
            if not address or address in self._controlling:
                return
            if self._spared.get(address, 0.0) < time.monotonic():
                for each, connection in _sockets([self.port]):
                    if each == address:
                        _shut(connection)

    def close(self) -> None:
        with self._lock:
            self.port, self._network, self._watch_until = 0, Network(), 0.0

    def _watch(self) -> None:
        while True:
            time.sleep(_LOOK_PERIOD)
            with self._lock:
                network = self._network
                if not (network.stalled or network.is_down or time.monotonic() < self._watch_until):
                    self._watcher = None
                    return
                self._look(newcomers=True)

    def _look(self, newcomers: bool) -> None:
        """`newcomers`: a connection that is first seen now has been made during the fault."""
        network, now = self._network, time.monotonic()
        is_deaf = network.stalled and not network.is_down
        present = set()
        for peer, each in _sockets([self.port]):
            present.add(peer)
            if peer and is_deaf and _calls_control(each):
                self._controlling.add(peer)
            if peer in self._controlling:
                _set_deaf(each, False)
            elif peer and network.is_down and self._is_overdue(peer, now, newcomers):
                _shut(each)
            else:
                _set_deaf(each, is_deaf)  # the listener too, whose connections then begin so
        # A later connection may have the address of one that has closed.
        self._controlling &= present
        self._deadlines = {peer: at for peer, at in self._deadlines.items() if peer in present}

    def _is_overdue(self, peer: _Peer, now: float, is_newcomer: bool) -> bool:
        deadline = self._deadlines.setdefault(peer, now + _GRACE * is_newcomer)
        return max(deadline, self._spared.get(peer, 0.0)) <= now


def hang_up(ports: Collection[int]) -> None:
    """Closes the clients' connections as a robot that is switched off does.

    gRPC's own way is an error frame, about which every client prints a line.
    """
    for peer, connection in _sockets(ports):
        if peer:
            _shut(connection)


def _sockets(ports: Collection[int]) -> Iterator[tuple[_Peer | None, socket.socket]]:
    """Those of the ports, each with its peer: none for a listener.

    gRPC does not hand them out, so they are sought among the open files.
    """
    kind = socket.SOCK_STREAM | getattr(socket, "SOCK_NONBLOCK", 0)  # leaves each one's mode alone
    for entry in Path("/dev/fd").glob("*"):
        with suppress(OSError):
            if stat.S_ISSOCK(os.fstat(int(entry.name)).st_mode):
                with socket.socket(type=kind, fileno=os.dup(int(entry.name))) as own:
                    is_tcp = own.family in (socket.AF_INET, socket.AF_INET6)
                    if is_tcp and own.getsockname()[1] in filter(None, ports):
                        yield _peer_of(own), own


def _peer_of(own: socket.socket) -> _Peer | None:
    try:
        return _normal(*own.getpeername()[:2])
    except OSError:
        return None


def _parse(peer: str) -> _Peer | None:
    """gRPC's name for a peer. None for a call that came by no socket of the port."""
    scheme, _, address = urllib.parse.unquote(peer).partition(":")
    host, _, port = address.rpartition(":")
    return _normal(host.strip("[]"), int(port)) if scheme in ("ipv4", "ipv6") else None


def _normal(host: str, port: int) -> _Peer:
    address = ipaddress.ip_address(host.partition("%")[0])
    return str(getattr(address, "ipv4_mapped", None) or address), port


def _calls_control(connection: socket.socket) -> bool:
    with suppress(OSError):
        waiting = connection.recv(_PEEK, socket.MSG_PEEK | getattr(socket, "MSG_DONTWAIT", 0))
        return any(path in waiting for path in _CONTROL_PATHS)
    return False


def _set_deaf(own: socket.socket, is_deaf: bool) -> None:
    if _CAN_STALL:
        with suppress(OSError):
            own.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, _DEAF if is_deaf else _AWAKE)


def _shut(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
