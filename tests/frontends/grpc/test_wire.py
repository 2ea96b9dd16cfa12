"""Stalled and dropped connections, as sockets and keepalive pings meet them."""

import asyncio
import contextlib
import json
import socket
import struct
import time

import grpc
import pytest
from kachaka_api import pb2
from kachaka_api.generated.kachaka_api_pb2_grpc import KachakaApiStub

from kachaka_isaac_sim import Simulator
from kachaka_isaac_sim.frontends.grpc.control_client import call_control
from tests import driver
from tests.driver import after

SETTINGS, PING, ACK = 4, 6, 1  # of HTTP/2
POSE = pb2.GetRequest()


def keepalive(period, timeout, most_pings=0):
    return [
        ("grpc.keepalive_time_ms", int(1000 * period)),
        ("grpc.keepalive_timeout_ms", int(1000 * timeout)),
        ("grpc.http2.ping_timeout_ms", int(1000 * timeout)),
        ("grpc.http2.max_pings_without_data", most_pings),
    ]


def error_of(call, *arguments, **options):
    with pytest.raises(grpc.RpcError) as caught:
        call(*arguments, **options)
    return caught.value.code().name, caught.value.details()


class RawClient:
    """Speaks just enough HTTP/2 to ping."""

    def __init__(self, address):
        host, port = address.split(":")
        self._socket = socket.create_connection((host, int(port)))
        self._socket.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
        self._send(SETTINGS, b"")

    def close(self):
        self._socket.close()

    def ping(self):
        self._send(PING, bytes(8))

    def hears(self, within=20):
        """What comes first: the answer to a ping, the connection's end, or nothing."""
        self._socket.settimeout(within)
        try:
            while header := self._socket.recv(9, socket.MSG_WAITALL):
                if size := int.from_bytes(header[:3]):
                    self._socket.recv(size, socket.MSG_WAITALL)
                if tuple(header[3:5]) == (PING, ACK):
                    return "answer"
        except TimeoutError:
            return "nothing"
        except ConnectionResetError:
            pass
        return "end"

    def _send(self, kind, payload):
        self._socket.sendall(struct.pack(">IBI", len(payload) << 8 | kind, 0, 0) + payload)


@pytest.fixture
def sim():
    with Simulator(realtime=0, robots=2) as sim:
        yield sim


@pytest.fixture
def connect():
    with contextlib.ExitStack() as stack:

        def connect(robot):
            client = stack.enter_context(contextlib.closing(RawClient(robot.address)))
            client.ping()
            return client

        yield connect


def test_a_stall_answers_no_ping_until_it_ends_on_old_or_new_connections(sim, connect):
    old = connect(sim)
    assert old.hears() == "answer"
    sim.fault("stalled_connection", seconds=5)
    old.ping()
    new = connect(sim)
    assert connect(sim.robots[1]).hears() == "answer"
    assert (old.hears(0.3), new.hears(0.1)) == ("nothing", "nothing")
    sim.step(5.1)
    assert (old.hears(), new.hears(), connect(sim).hears()) == ("answer",) * 3


def test_a_drop_closes_the_socket_of_that_robot_alone(sim, connect):
    clients = [connect(robot) for robot in sim.robots]
    assert [each.hears() for each in clients] == ["answer", "answer"]
    sim.fault("dropped_connection")
    clients[1].ping()
    assert [each.hears() for each in clients] == ["end", "answer"]


@pytest.mark.slow
def test_a_connection_that_is_made_during_a_drop_is_closed_too(sim, connect):
    sim.fault("dropped_connection")
    client = connect(sim)
    assert "end" in (client.hears(), client.hears())


def test_keepalive_finds_a_stall_each_time_and_the_channel_recovers(sim):
    with grpc.insecure_channel(sim.address, keepalive(0.2, 0.3)) as channel:
        pose = KachakaApiStub(channel).GetRobotPose
        poll = pose.future(after(pose(POSE)))
        sim.fault("stalled_connection", seconds=None)
        assert error_of(poll.result) == ("UNAVAILABLE", "ping timeout")
        assert error_of(pose, POSE) == ("UNAVAILABLE", "ping timeout")
        sim.clear_faults()
        assert pose(POSE).HasField("pose")


@pytest.mark.parametrize("fault", ["stalled_connection", "dropped_connection"])
@pytest.mark.parametrize("control", [call_control, driver.call_control], ids=["ctl", "plain"])
def test_the_simulator_s_own_service_goes_on_working(sim, fault, control):
    """A plain channel shares the official client's connection."""
    sim.client.get_robot_pose()
    sim.fault(fault, seconds=None)
    for _ in range(2):
        assert error_of(sim.client.stub.GetRobotPose, POSE, timeout=0.2)
        assert control(sim.address, "State")["faults"] == [fault]
    assert control(sim.address, "ClearFaults")["faults"] == []
    assert sim.client.get_robot_pose().x == pytest.approx(0, abs=0.01)


def test_the_call_that_drops_the_connection_gets_its_reply(sim):
    sim.client.get_robot_pose()
    with grpc.insecure_channel(sim.address) as channel:
        fault = channel.unary_unary("/kachaka_sim.Control/Fault")
        reply = fault(json.dumps({"name": "dropped_connection"}).encode())
    assert json.loads(reply)["faults"] == ["dropped_connection"]
    assert error_of(sim.client.get_robot_pose)[0] == "UNAVAILABLE"


def test_a_drop_breaks_an_open_stream_although_time_stands_still(sim):
    stream = sim.client.stub.GetDynamicTransform(pb2.EmptyRequest())
    next(stream)
    sim.fault("dropped_connection")
    assert error_of(next, stream)[0] == "UNAVAILABLE"


def test_a_client_that_slept_through_a_drop_carries_on(sim):
    sim.client.get_robot_pose()
    sim.fault("dropped_connection", seconds=1)
    sim.step(1.1)
    assert sim.client.get_robot_pose().x == pytest.approx(0, abs=0.01)


def test_a_quiet_poll_ends_cancelled_before_its_deadline(sim):
    poll = sim.client.stub.GetLastCommandResult
    sim.fault("quiet_polls")
    assert error_of(poll, after(poll(POSE)), timeout=2)[0] == "CANCELLED"


@pytest.fixture
def lockstep():
    with Simulator(realtime="lockstep") as sim:
        yield sim


@pytest.mark.parametrize(("deadline", "seconds"), [(2, 1.8), (10, 9), (60, 37), (None, 37)])
def test_in_lockstep_a_quiet_poll_ends_when_owners_saw_it_end(lockstep, deadline, seconds):
    poll = lockstep.client.stub.GetLastCommandResult
    lockstep.fault("quiet_polls")
    assert error_of(poll, after(poll(POSE)), timeout=deadline)[0] == "CANCELLED"
    assert lockstep.time == pytest.approx(seconds, abs=0.05)


def test_in_lockstep_keepalive_finds_a_stall_on_simulated_time(lockstep):
    with grpc.insecure_channel(lockstep.address, keepalive(15, 5)) as channel:
        stub = KachakaApiStub(channel)
        poll = stub.GetError.future(after(stub.GetError(POSE)))
        lockstep.fault("stalled_connection", at=40, seconds=45)
        time.sleep(47)
        late = stub.GetRobotPose.future(POSE)
        assert error_of(poll.result) == error_of(late.result) == ("UNAVAILABLE", "ping timeout")
        assert lockstep.time == pytest.approx(45 + 5, abs=0.05)
        assert error_of(stub.GetRobotPose, POSE)[0] == "UNAVAILABLE"
        assert lockstep.time == pytest.approx(50 + 15 + 5, abs=0.05)
        assert stub.GetRobotPose(POSE).HasField("pose")
        assert lockstep.time == pytest.approx(85, abs=0.1)


@pytest.mark.parametrize(
    ("options", "seconds"),
    [([], 100), (keepalive(2, 5), 4), (keepalive(2, 1, most_pings=2), 100)],
    ids=["no keepalive", "a short stall", "the pings have run out"],
)
def test_in_lockstep_a_stall_that_no_ping_finds_only_delays_a_poll(lockstep, options, seconds):
    with grpc.insecure_channel(lockstep.address, options) as channel:
        poll = KachakaApiStub(channel).GetError
        lockstep.fault("stalled_connection", at=10, seconds=seconds)
        lockstep.fault("pause", at=11)
        assert poll(after(poll(POSE))).error_codes == [21051]
        assert lockstep.time == pytest.approx(10 + seconds, abs=0.1)


def test_in_lockstep_an_asyncio_channel_has_keepalive_too(lockstep):
    async def call():
        async with grpc.aio.insecure_channel(lockstep.address, keepalive(2, 1)) as channel:
            await KachakaApiStub(channel).GetRobotPose(POSE)

    lockstep.fault("stalled_connection")
    assert error_of(asyncio.run, call()) == ("UNAVAILABLE", "ping timeout")
    assert lockstep.time == pytest.approx(3, abs=0.05)
