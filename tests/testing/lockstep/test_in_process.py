"""An application in the test's own process, on simulated time."""

import asyncio
import contextlib
import datetime
import queue
import socket
import subprocess
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from time import monotonic, sleep

import grpc
import pytest
from kachaka_api import KachakaApiClient, aio, pb2

from kachaka_isaac_sim import InputError, KachakaSimError, Simulator

KEPT_NOW = datetime.datetime.now  # as in `default_factory=datetime.now`
MORNING = datetime.datetime(2031, 4, 1, 6, 30, tzinfo=datetime.UTC)


@pytest.fixture
def sim():
    with Simulator(realtime="lockstep", start=MORNING) as simulator:
        yield simulator


def held_lock():
    (lock := threading.Lock()).acquire()
    return lock


def in_condition(seconds):
    with (condition := threading.Condition()):
        condition.wait(seconds)


def after_timer(seconds):
    (timer := threading.Timer(seconds, int)).start()
    timer.join()


def in_pool(seconds):
    with ThreadPoolExecutor() as pool:
        pool.submit(sleep, seconds).result()


def full_queue():
    (items := queue.Queue(1)).put(0)
    return items


WAITS = {
    "sleep": sleep,
    "event": lambda s: threading.Event().wait(s),
    "lock": lambda s: held_lock().acquire(timeout=s),
    "semaphore": lambda s: threading.Semaphore(0).acquire(timeout=s),
    "barrier": lambda s: threading.Barrier(2).wait(s),
    "condition": in_condition,
    "timer": after_timer,
    "get": lambda s: queue.Queue().get(timeout=s),
    "put": lambda s: full_queue().put(0, timeout=s),
    "simple get": lambda s: queue.SimpleQueue().get(timeout=s),
    "future": lambda s: Future().result(s),
    "pool": in_pool,
    "asyncio": lambda s: asyncio.run(asyncio.sleep(s)),
    "asyncio timeout": lambda s: asyncio.run(asyncio.wait_for(asyncio.Event().wait(), s)),
    "asyncio thread": lambda s: asyncio.run(asyncio.to_thread(sleep, s)),
}


def test_every_timed_wait_lasts_its_simulated_time(sim):
    lasted = {}
    for name, wait in WAITS.items():
        before = monotonic()
        try:  # noqa: SIM105
            wait(1.5)
        except (TimeoutError, queue.Empty, queue.Full, threading.BrokenBarrierError):
            pass
        lasted[name] = monotonic() - before
    assert lasted == pytest.approx(dict.fromkeys(WAITS, 1.5), abs=1e-6)
    assert sim.time == pytest.approx(1.5 * len(WAITS), abs=0.02)


def test_every_clock_and_the_robots_stamps_show_the_start_date(sim):
    counters = time.perf_counter(), time.monotonic_ns()
    sleep(2.5)
    later = MORNING + datetime.timedelta(seconds=2.5)
    assert datetime.datetime.now(datetime.UTC) == KEPT_NOW(datetime.UTC) == later
    assert (time.time(), time.time_ns()) == (later.timestamp(), 10**8 * int(10 * later.timestamp()))
    assert time.perf_counter() - counters[0] == pytest.approx(2.5)
    assert time.monotonic_ns() - counters[1] == 2_500_000_000
    assert (datetime.date.today().year, time.strftime("%Y"), time.gmtime().tm_hour) == (
        2031,
        "2031",
        6,
    )
    stamp = sim.client.get_ros_imu().header.stamp_nsec / 1e9
    assert stamp == pytest.approx(later.timestamp(), abs=0.1)


def test_threads_that_wake_at_one_instant_keep_their_order(sim):
    woken = []

    def work(number):
        for _ in range(5):
            sleep(0.1)
            woken.append(number)

    threads = [threading.Thread(target=work, args=[number]) for number in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert woken == list(range(8)) * 5


def test_a_loop_that_never_sleeps_gets_on_by_the_cost_of_its_calls():
    with Simulator(realtime="lockstep", settings={"lockstep.call_cost": 0.05}) as sim:
        client, start = sim.client, monotonic()
        for _ in range(20):
            client.get_robot_pose()
        assert monotonic() - start == pytest.approx(1.0)
        while monotonic() < start + 1.2:
            pass
        assert sim.time < 1.5


def test_a_timeout_shorter_than_the_trip_fires(sim):
    async def deliver():
        client = aio.KachakaApiClient(sim.address)
        await asyncio.wait_for(client.move_shelf("S01", "L01"), 10)

    with pytest.raises(TimeoutError):
        asyncio.run(deliver())
    assert sim.time == pytest.approx(10, abs=0.05)
    assert sim.client.is_command_running()


def test_a_watcher_that_polls_once_a_second_sees_a_short_ride():
    with Simulator(realtime="lockstep", spawn=(0.5, -1.3, 0)) as sim:
        sim.fault("shelf_dropped", on="docked", delay=3)
        sim.client.move_shelf("S01", "L01", wait_for_completion=False)
        seen = []
        while sim.client.is_command_running():
            sleep(1)
            seen.append(sim.client.get_moving_shelf_id())
    assert seen.count("S01") in (2, 3, 4)


@pytest.mark.parametrize("realtime", ["lockstep", "auto"])
def test_one_robots_trip_does_not_use_up_anothers_lock(realtime):
    with Simulator(robots=2, realtime=realtime) as sim:
        waiting, moving = sim.robots
        waiting.client.lock(3, wait_for_completion=False)
        moving.client.move_shelf("S01", "L01", wait_for_completion=False)
        sleep(0.5)
        assert waiting.client.proceed().success


def test_a_network_fault_lasts_simulated_seconds(sim):
    client = sim.client
    sim.fault("dropped_connection", seconds=4)
    while True:
        try:
            client.get_robot_pose()
            break
        except grpc.RpcError as error:
            assert error.code() is grpc.StatusCode.UNAVAILABLE  # noqa: PT017
            sleep(0.25)
    assert 4 <= sim.time < 4.3


def test_a_wait_for_something_outside_passes_at_wall_speed(sim):
    before = monotonic()
    subprocess.run(["sleep", "0.6"], check=True)
    assert 0.4 < monotonic() - before < 30
    near, far = socket.socketpair()
    with near, far:
        threading.Timer(0.3, far.send, [b"late"]).start()
        near.settimeout(0.2)
        with pytest.raises(TimeoutError):
            near.recv(9)
        assert near.recv(9) == b"late"


def test_a_wait_that_nothing_can_end_names_its_line(sim):
    with pytest.raises(KachakaSimError, match=r"Event.wait, at .*test_in_process.py:\d+ in test_a"):
        threading.Event().wait()


def test_the_time_limit_names_the_call_that_waits():
    with Simulator(realtime="lockstep", time_limit=3) as sim:
        with pytest.raises(KachakaSimError, match=r"(?s)limit of 3 .*robot's Get.*move_shelf"):
            sim.client.move_shelf("S01", "L01")
        assert sim.time == pytest.approx(3, abs=0.02)


def test_streams_work_both_ways(sim, tmp_path):
    client = sim.client
    assert client.export_map(client.get_current_map_id(), str(tmp_path / "map")).success
    result, imported = client.import_map(str(tmp_path / "map"))
    assert result.success
    assert imported in [entry.id for entry in client.get_map_list()]


def test_closing_puts_everything_back():
    stop = threading.Event()
    with Simulator(realtime="lockstep", start=MORNING) as sim:
        address = sim.address
        (straggler := threading.Thread(target=stop.wait)).start()
    stop.set()
    straggler.join()
    real_year = int(subprocess.check_output(["date", "+%Y"]))
    assert datetime.datetime.now().year == KEPT_NOW().year == time.localtime().tm_year == real_year
    with pytest.raises(grpc.RpcError):
        KachakaApiClient(address).stub.GetRobotPose(pb2.GetRequest(), timeout=5)
    with Simulator(realtime=0) as held:
        sleep(0.05)
        assert held.time == 0


def test_what_lockstep_cannot_do_is_refused(sim):
    with pytest.raises(InputError, match="in lockstep already"):
        Simulator(realtime="lockstep")
    with pytest.raises(InputError, match="need lockstep"):
        Simulator(start="06:30")
    with pytest.raises(InputError, match="cannot change"):
        sim.set_realtime(1)


def test_the_marker_chooses_lockstep_and_pytests_durations_stay_real(pytester):
    pytester.makepyfile("""
        import time, pytest

        @pytest.mark.kachaka_sim(realtime="lockstep", start="2100-01-01")
        def test_it(kachaka_sim):
            time.sleep(5)
            assert (kachaka_sim.time, time.gmtime().tm_year // 10) in ((5, 209), (5, 210))
    """)
    reports = pytester.inline_run().getreports("pytest_runtest_logreport")
    assert [report.outcome for report in reports] == ["passed"] * 3
    assert all(abs(report.stop - time.time()) < 3600 for report in reports)
    assert all(0 <= report.duration < 3600 for report in reports)


def test_a_loop_that_catches_every_error_cannot_outlast_the_time_limit():
    def retry_for_ever():
        while True:
            with contextlib.suppress(Exception):
                sleep(1)

    with Simulator(realtime="lockstep", time_limit=2), pytest.raises(BaseException, match="limit"):
        retry_for_ever()


def test_a_pool_that_outlives_one_simulator_is_on_the_next_ones_clock():
    with ThreadPoolExecutor(1) as pool:
        for _ in range(2):
            with Simulator(realtime="lockstep") as sim:
                pool.submit(sleep, 0.01).result()  # until it has joined, others may move the clock
                began = sim.time
                pool.submit(sleep, 3).result()
                assert sim.time - began == pytest.approx(3, abs=0.04)


@pytest.mark.parametrize("kind", [queue.Queue, queue.SimpleQueue])
def test_a_loop_that_looks_into_a_queue_gets_on(sim, kind):
    items, found = kind(), []
    threading.Timer(0.01, items.put, ["it"]).start()
    while not found:
        with contextlib.suppress(queue.Empty):
            found.append(items.get(block=False))
    assert found == ["it"]


def test_the_applications_own_grpc_service_works_at_another_date(sim):
    echo = {"Echo": grpc.unary_unary_rpc_method_handler(lambda request, _: request)}
    with ThreadPoolExecutor(1) as pool:
        server = grpc.server(pool, [grpc.method_handlers_generic_handler("own", echo)])
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        with grpc.insecure_channel(f"127.0.0.1:{port}") as channel:
            assert channel.unary_unary("/own/Echo")(b"hello", timeout=60) == b"hello"
        server.stop(None).wait()
