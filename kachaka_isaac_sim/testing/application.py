"""What a user's program needs in order to reach a simulator, in this process or in its own."""

import functools
import os
import signal
import sys
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NoReturn

import grpc

from kachaka_isaac_sim.errors import KachakaSimError

_BOOT = Path(__file__).with_name("lockstep") / "boot"
_PROXIES = ("grpc_proxy", "https_proxy", "http_proxy")  # the variables that gRPC reads
_USE_SPAWN = (
    "gRPC cannot work in a process that was forked beside a Simulator;"
    ' start it with multiprocessing.get_context("spawn")'
)


def environment_for(addresses: Sequence[str], lockstep_address: str = "") -> dict[str, str]:
    environment = os.environ | past_the_proxy()
    environment["KACHAKA_SIM_ADDRESS"] = addresses[0]
    environment["KACHAKA_SIM_ADDRESSES"] = " ".join(addresses)
    if lockstep_address:
        environment["KACHAKA_SIM_LOCKSTEP"] = lockstep_address
        path = filter(None, (str(_BOOT), environment.get("PYTHONPATH")))
        environment["PYTHONPATH"] = os.pathsep.join(path)
        environment.setdefault("PYTHONHASHSEED", "0")  # so that the order of a set repeats
    return environment


def past_the_proxy() -> dict[str, str]:
    """The variable that keeps gRPC from asking a proxy for loopback, if one is set."""
    if not any(map(os.environ.get, _PROXIES)):
        return {}
    direct = os.environ.get("no_grpc_proxy", os.environ.get("no_proxy", "")).split(",")  # noqa: SIM112
    return {"no_grpc_proxy": ",".join(dict.fromkeys(filter(None, (*direct, "127.0.0.1"))))}


def with_address(words: Iterable[str], addresses: Sequence[str]) -> list[str]:
    return [word.replace("{address}", addresses[0]) for word in words]


@functools.cache
def guard_forks() -> None:
    """A child that only computes is fine. One that used gRPC would hang, or crash its parent."""
    is_serving = False

    def look() -> None:
        nonlocal is_serving
        is_serving = any(thread.name == "grpc" for thread in threading.enumerate())

    def refuse(*_: object, **__: object) -> NoReturn:
        raise KachakaSimError(_USE_SPAWN)

    def disarm() -> None:
        if is_serving:
            grpc.insecure_channel = grpc.aio.insecure_channel = refuse
            # A client that the child has inherited makes each call through this.
            vars(grpc)["_channel"]._UnaryUnaryMultiCallable._prepare = refuse

    if sys.platform != "win32":
        os.register_at_fork(before=look, after_in_child=disarm)


def how_it_ended(returncode: int) -> str:
    if returncode < 0:
        return f"was ended by signal {-returncode} ({signal.strsignal(-returncode)})"
    return f"ended with status {returncode}"
