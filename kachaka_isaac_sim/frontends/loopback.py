"""What the pages' servers share: a port on loopback, and a door that is shut to other sites."""

import contextlib
import re
import socket
from collections.abc import Sequence

from kachaka_isaac_sim.errors import InputError

LOOPBACK = "127.0.0.1"
REFUSAL = "This page answers only itself, at 127.0.0.1 or localhost.\n"

_PORTS_TRIED = 100
_LAST_PORT = 65535
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)


def is_own_request(hosts: Sequence[str], origins: Sequence[str]) -> bool:
    """Judges the values of a request's `Host` and `Origin` headers.

    A browser lets any site send to loopback, and then names that site in `Origin`. A site that
    points its own name at loopback shows in `Host`. The port is free, as a tunnel changes it.
    """
    if len(hosts) != 1 or not _LOCAL_HOST.fullmatch(hosts[0]):
        return False
    return all(origin.lower() == f"http://{hosts[0].lower()}" for origin in origins)


def free_port(first: int) -> int:
    """The first from `first` on. 0 stays 0, which takes any."""
    last = min(first + _PORTS_TRIED - 1, _LAST_PORT)
    for port in range(first, last + 1):
        with contextlib.suppress(OSError), socket.create_server((LOOPBACK, port)):
            return port
    raise InputError(f"--viewer-port: no port from {first} to {last} is free; 0 takes any free one")
