"""`kachaka-sim run`, as a process."""

import contextlib
import os
import pty
import re
import signal
import socket
import subprocess
import sys
import textwrap
import urllib.request
from pathlib import Path

import pytest

from tests.process import KACHAKA_SIM, assert_refused, run
from tests.testing.scenarios.files import program, result_of

FOUR_CLOCKS = Path(__file__).with_name("applications") / "four_clocks.py"
RUN = [*KACHAKA_SIM, "run", "--no-cameras"]


def python(source):
    return [sys.executable, "-uc", textwrap.dedent(source)]


def run_with(*words, **options):
    return run("--headless", *words, command=RUN, **options)


@contextlib.contextmanager
def running(source, *options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*RUN, *options, "--", *python(source)], text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def test_each_kind_of_wait_ends_at_its_true_time_and_a_run_repeats(tmp_path):
    logs = [tmp_path / "first.jsonl", tmp_path / "second.jsonl"]
    first, second = (
        run_with("--start", "06:30", "--log", log, "--", sys.executable, FOUR_CLOCKS)
        for log in logs
    )
    assert first.returncode == 0, first.stderr
    lines = [line.split() for line in first.stdout.splitlines()]
    expected = ["polled"] * 5 + ["asyncio-timeout", "aio-DEADLINE_EXCEEDED", "DEADLINE_EXCEEDED"]
    assert [line[1] for line in lines] == [*expected, "slept"]
    times = [float(line[0]) for line in lines]
    assert times == pytest.approx([1, 2, 3, 4, 5, 7, 9, 11, 30], abs=0.02)
    assert (first.stdout, first.stderr) == (second.stdout, second.stderr)
    assert logs[0].read_bytes() == logs[1].read_bytes()


def test_input_output_status_addresses_and_date_pass_through():
    source = """
        import datetime, os, sys
        addresses = os.environ["KACHAKA_SIM_ADDRESSES"].split()
        print(input(), datetime.datetime.now().strftime("%F %R"), len(addresses))
        assert addresses[0] == os.environ["KACHAKA_SIM_ADDRESS"] == sys.argv[1]
        sys.exit(7)
    """
    options = ("--robots", "2", "--start", "2030-01-02 6:30")
    done = run_with(*options, "--", *python(source), "{address}", input="hello\n")
    assert (done.returncode, done.stdout) == (7, "hello 2030-01-02 06:30 2\n")
    assert done.stderr.endswith("the application ended with status 7\n")


def test_a_hard_coded_address_reaches_the_simulator_and_not_the_decoy():
    source = """
        import asyncio, grpc, kachaka_api
        async def ask():
            return await kachaka_api.aio.KachakaApiClient("127.0.0.77:26400").get_locations()
        print(len(kachaka_api.KachakaApiClient("127.0.0.77:26400").get_locations()) > 0)
        print(len(asyncio.run(ask())) > 0)
        grpc.channel_ready_future(grpc.insecure_channel("dns:///127.0.0.77:26400")).result(1)
    """
    with socket.create_server(("127.0.0.77", 26400)) as decoy:
        done = run_with("--", *python(source))
        decoy.setblocking(False)
        with pytest.raises(BlockingIOError):
            decoy.accept()
    assert (done.returncode, done.stdout) == (0, "True\nTrue\n"), done.stderr
    assert done.stderr.count("127.0.0.77:26400") == 1


def test_a_deadlock_is_reported_with_each_threads_place(tmp_path):
    (tmp_path / "app.py").write_text(
        "import queue, threading\n"
        "def consume(): queue.Queue().get()\n"
        "worker = threading.Thread(target=consume, name='worker')\n"
        "worker.start()\n"
        "worker.join()\n"
    )
    done = run_with("--", sys.executable, "app.py", cwd=tmp_path)
    assert done.returncode == 124
    assert re.search(r"thread worker waits for Queue.get, at \S*app.py:2 in consume", done.stderr)
    assert re.search(r"MainThread waits for thread worker to end, at \S*app.py:5", done.stderr)


def test_a_program_that_is_not_python_runs_at_real_time_and_is_told():
    script = '"$@" ctl --target "$KACHAKA_SIM_ADDRESS" state; exit 3'
    done = run_with("--", "sh", "-c", script, "sh", *KACHAKA_SIM)
    assert done.returncode == 3
    assert '"time"' in done.stdout
    assert done.stderr.count("real time") == 1


def test_a_command_that_is_not_found_ends_with_one_line():
    done = run_with("--", "no-such-command")
    assert (done.returncode, done.stderr.count("\n")) == (127, 1)
    assert "no-such-command" in done.stderr


@pytest.mark.parametrize("option", [("--start", "25:00"), ("--time-limit", "nan")])
def test_bad_options_are_refused(option):
    assert_refused(run_with(*option, "--", "true"), option[0])


STUBBORN = """
    import os, signal, subprocess, time
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    child = subprocess.Popen(["sleep", "1000"])
    print(os.getpid())
    while True:
        time.sleep(1)
"""


@pytest.mark.parametrize(
    ("victim", "number", "status", "words"),
    [
        ("simulator", signal.SIGINT, 130, "did not end after Ctrl-C"),
        ("simulator", signal.SIGKILL, -9, "the simulator has stopped"),
        ("application", signal.SIGSEGV, 139, "ended by signal 11"),
    ],
)
@pytest.mark.slow
def test_every_ending_says_why_and_leaves_no_process(victim, number, status, words):
    with running(STUBBORN, "--headless") as process:
        application = int(process.stdout.readline())
        os.kill(application if victim == "application" else process.pid, number)
        said = process.stderr.read()  # ends only once no process, the child too, holds the pipe
        assert process.wait() == status
    assert words in said


@pytest.mark.slow
def test_the_application_reads_the_terminal_and_gets_its_ctrl_c():
    source = """
        import time
        try:
            print("got", input("ready?"))
            time.sleep(1e6)
        except KeyboardInterrupt:
            print("tidied")
    """
    ours, its = pty.openpty()
    command = ["setsid", "--ctty", "--wait", *RUN, "--headless", "--", *python(source)]
    with subprocess.Popen(command, stdin=its, stdout=its, stderr=its) as process:
        os.close(its)
        screen = b""
        for prompt, keys in ((b"ready?", b"yes\n"), (b"got yes", b"\x03"), (b"tidied", b"")):
            while prompt not in screen:
                screen += os.read(ours, 1000)
            os.write(ours, keys)
        assert process.wait() == 0
    os.close(ours)


@pytest.mark.slow
def test_the_viewer_is_served_beside_the_application():
    with running("input()", "--viewer-port", "0") as process:
        address = next(line for line in process.stderr if "viewer at" in line).split()[-1]
        with urllib.request.urlopen(address) as page:
            assert page.status == 200
        process.communicate("\n")
        assert process.returncode == 0


def test_a_scenarios_program_runs_in_lockstep(tmp_path):
    source = "import time; time.sleep(8); assert time.strftime('%H:%M:%S') == '06:30:08'"
    text = program("python", "-c", source) + "clock: lockstep\nstart: 06:30\n"
    result = result_of(tmp_path, text)
    assert result.status == "passed", result.problems
    late = result_of(tmp_path, f"{text}time_limit: 5")
    assert late.status != "passed"
    assert "waits for a sleep, until 8.00 s" in " ".join(late.problems)


def test_child_processes_share_the_clock_from_their_start():
    source = """
        import subprocess, sys, time
        def start(code):
            return subprocess.Popen([sys.executable, "-uc", f"import random, time; {code}"])
        idle = start("import threading; threading.Event().wait()")
        for _ in range(2):
            start("time.sleep(2); print(time.strftime('%T'), random.random())")
        time.sleep(20)
        idle.kill()
    """
    done = run_with("--start", "06:30", "--", *python(source))
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("06:30:02") == 2
    assert len(set(re.findall(r"0\.\d{6}", done.stdout))) == 2
