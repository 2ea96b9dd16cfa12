"""The viewer's server, with no browser."""

import http.client
import signal
import socket
import time
from urllib.parse import urlsplit

import pytest

from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.frontends import loopback
from kachaka_isaac_sim.frontends.viewer import server
from tests.frontends.origins import FOREIGN, OWN, status_of
from tests.process import started
from tests.served import HELD


def test_the_address_is_logged_and_standard_output_has_only_the_ready_line():
    with started("--no-ros", "--no-cameras", viewer=True) as (process, _):
        address = urlsplit(next(line for line in process.stderr if "viewer at" in line).split()[-1])
        assert address.hostname == "127.0.0.1"
        connection = http.client.HTTPConnection(address.netloc)
        connection.request("GET", "/")
        assert b"<html" in connection.getresponse().read()
        connection.close()
        process.send_signal(signal.SIGTERM)
        assert process.communicate() == ("", "")
        assert process.returncode == 0


def test_headless_has_no_viewer():
    with started("--no-ros", "--no-cameras") as (process, _):
        process.terminate()
        assert "viewer" not in process.communicate()[1]


def test_a_port_in_use_gives_way_to_a_later_one(serve):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with server.viewing(serve(pace=HELD).runner, port) as address:
            assert port < urlsplit(address).port < port + 100


def test_running_out_of_ports_is_refused(serve, monkeypatch):
    monkeypatch.setattr(loopback, "_PORTS_TRIED", 1)
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(InputError, match="--viewer-port"),
        server.viewing(serve(pace=HELD).runner, taken.getsockname()[1]),
    ):
        pass


def test_the_last_refresh_ends_before_the_server_stops(serve, monkeypatch):
    events, stop = [], server.LocalServer.stop

    def present(_server, _build, _tabs, closed):
        closed.wait()
        time.sleep(0.2)
        events.append("refreshed")

    monkeypatch.setattr(server, "_present", present)
    monkeypatch.setattr(server.LocalServer, "stop", lambda it: (events.append("stop"), stop(it)))
    with server.viewing(serve(pace=HELD).runner, 0):
        pass
    assert events == ["refreshed", "stop"]


def test_other_sites_are_refused_and_a_tunnel_is_not(serve):
    handshake = {
        "Upgrade": "websocket",
        "Connection": "Upgrade",
        "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
        "Sec-WebSocket-Version": "13",
    }
    with server.viewing(serve(pace=HELD).runner, 0) as address:
        for headers in FOREIGN:
            assert status_of(address, "/", headers) == 403, headers
            assert status_of(address, "/", headers | handshake) == 403, headers
        for headers in OWN:
            assert status_of(address, "/", headers) == 200, headers
            assert status_of(address, "/", headers | handshake) == 101, headers
