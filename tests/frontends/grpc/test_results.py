"""Each waiter gets its own command's result, however fast the simulation runs."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import grpc
import kachaka_api
import pytest
from kachaka_api import pb2

from tests.driver import after, await_reply, failure

# A busy test machine must not make a hold run out.
PATIENT = "api.result_hold=4"


def start(sim, **command):
    return sim.stub.StartCommand(pb2.StartCommandRequest(command=pb2.Command(**command)))


def test_before_any_command_the_state_and_the_result_are_empty(simulate):
    stub = simulate().stub
    state, last = (
        stub.GetCommandState(pb2.GetRequest()),
        stub.GetLastCommandResult(pb2.GetRequest()),
    )
    assert (state.state, state.command_id, state.HasField("command")) == (1, "", False)
    assert (last.command_id, last.HasField("result")) == ("", False)


def test_a_command_shows_as_running_as_soon_as_it_is_accepted(simulate):
    client = simulate().client
    client.move_to_pose(1, 0.5, 2, wait_for_completion=False)
    assert client.is_command_running()
    assert client.get_running_command().move_to_pose_command == pb2.MoveToPoseCommand(
        x=1, y=0.5, yaw=2
    )
    result, command = client.cancel_command()
    assert result.success
    assert command.HasField("move_to_pose_command")
    assert failure(client.get_last_command_result()[0]) == 10001


def test_queued_waiters_on_threads(simulate):
    client = simulate(PATIENT, realtime="max").client
    calls = [
        (lambda: client.speak("", cancel_all=False), None),
        (lambda: client.undock_shelf(cancel_all=False), 14606),
        (lambda: client.return_shelf(cancel_all=False), 10254),
        (lambda: client.move_to_pose(9, 9, 0, cancel_all=False), 19001),
    ] * 15
    with ThreadPoolExecutor(6) as pool:
        codes = list(pool.map(lambda call: failure(call[0]()), calls))
    assert codes == [code for _, code in calls]


def test_queued_aio_waiters_beside_a_result_stream(simulate):
    sim = simulate(PATIENT, realtime="max")

    async def job():
        client = kachaka_api.aio.KachakaApiClient(sim.address)

        async def follow():
            async for _ in client.last_command_result.stream():
                pass

        follower = asyncio.create_task(follow())
        calls = [client.undock_shelf, client.localize, client.return_shelf] * 3
        results = await asyncio.gather(*(call(cancel_all=False) for call in calls))
        follower.cancel()
        return [failure(result) for result in results]

    assert asyncio.run(job()) == [14606, None, 10254] * 3


def test_a_preempted_waiter_gets_10001(simulate):
    sim = simulate(PATIENT, realtime="max")
    with ThreadPoolExecutor() as pool:
        for _ in range(10):
            preempted = pool.submit(sim.client.lock, 80_000)
            await_reply(sim.stub.GetCommandState, lambda reply: reply.command_id)
            assert failure(sim.client.undock_shelf()) == 14606
            assert failure(preempted.result()) == 10001


def test_a_result_stays_up_until_a_slow_waiter_has_read_it_again(simulate):
    sim = simulate("api.result_hold=600")
    stub, state = sim.stub, sim.stub.GetCommandState(pb2.GetRequest())
    mine = start(sim, undock_shelf_command={}).command_id
    other = start(sim, speak_command={}).command_id
    sim.set_realtime("max")  # `step` would wait until the held result has moved on
    await_reply(stub.GetHistoryList, lambda reply: len(reply.histories) == 2)
    polled = stub.GetLastCommandResult(after(state))
    assert polled.command_id == mine
    assert sim.client.is_command_running()  # as long as a result is still to be shown
    assert stub.GetLastCommandResult(pb2.GetRequest()).command_id == mine
    assert stub.GetLastCommandResult(after(polled)).command_id == other
    assert not sim.client.is_command_running()


def test_results_that_nobody_waits_for_move_on(simulate):
    sim = simulate(realtime="max")
    ids = [start(sim, speak_command={}).command_id for _ in range(30)]
    await_reply(sim.stub.GetCommandState, lambda reply: not reply.command_id)
    assert sim.stub.GetLastCommandResult(pb2.GetRequest()).command_id == ids[-1]


def test_a_waiter_that_vanishes_does_not_hold_up_the_next(simulate):
    sim = simulate("api.result_hold=0.2", realtime="max")
    state = sim.stub.GetCommandState(pb2.GetRequest())
    start(sim, lock_command={"duration_sec": 80_000})
    sim.stub.GetLastCommandResult(after(state))
    assert failure(sim.client.undock_shelf()) == 14606


def test_a_reset_cancels_the_waiters_and_forgets_the_results(simulate):
    sim = simulate(PATIENT)
    client = sim.client
    client.speak("", wait_for_completion=False)
    sim.step(1)
    with ThreadPoolExecutor() as pool:
        waiter = pool.submit(client.move_forward, 1)
        await_reply(sim.stub.GetCommandState, lambda r: r.command.HasField("move_forward_command"))
        sim.reset()
        with pytest.raises(grpc.RpcError) as ended:
            waiter.result()
    assert ended.value.code() == grpc.StatusCode.CANCELLED
    assert client.get_last_command_result() == (pb2.Result(), pb2.Command())
    assert not client.get_history_list()
    sim.set_realtime("max")
    assert client.move_forward(0.1).success


def test_a_reset_spares_a_stream_that_waits_for_no_command(simulate):
    sim = simulate("api.result_hold=0")
    sim.client.lock(100, wait_for_completion=False)
    rpc = sim.stub.GetLastCommandResult
    poll = rpc.future(after(rpc(pb2.GetRequest())))
    sim.reset()
    assert not poll.result().HasField("result")
