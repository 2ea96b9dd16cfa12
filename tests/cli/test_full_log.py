"""A log that cannot grow never keeps the robot from stopping."""

import resource

import pytest
from kachaka_api import KachakaApiClient

from kachaka_isaac_sim.sim.log import read_log
from tests.driver import await_reply
from tests.process import started


@pytest.mark.parametrize(
    ("stop", "code"), [("cancel_command", 10001), ("set_emergency_stop", 10105)]
)
def test_a_stop_works_when_the_log_is_full(tmp_path, stop, code):
    log = tmp_path / "run.jsonl"
    with started("--no-ros", "--no-cameras", "--log", log) as (process, address):
        client = KachakaApiClient(address)
        client.move_forward(2.0, speed=0.1, wait_for_completion=False)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (log.stat().st_size + 20,) * 2)
        getattr(client, stop)()
        ended = await_reply(client.stub.GetLastCommandResult, lambda reply: reply.command_id)
        assert ended.result.error_code == code
        await_reply(client.stub.GetRosOdometry, lambda r: r.odometry.twist.twist.linear.x < 1e-3)
        process.terminate()
        assert process.communicate()[1].count("the log cannot be written") == 1
        assert process.returncode == 1
    assert [each.request.name for each in read_log(log).requests] == ["start_command"]
