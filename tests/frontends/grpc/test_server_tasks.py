import asyncio
import subprocess
import sys

POLLER = """
import sys
from kachaka_api import KachakaApiClient, pb2
stub = KachakaApiClient(sys.argv[1]).stub
rpcs = (stub.GetError, stub.GetLastCommandResult)
quiet = [(rpc, pb2.GetRequest(metadata=rpc(pb2.GetRequest()).metadata)) for rpc in rpcs]
polls = [rpc.future(request) for rpc, request in quiet * 100]
sys.stdin.read()
"""


def await_tasks(served, condition):
    """Waits until the number of tasks on the server's loop meets `condition`, and returns it."""

    async def count():
        while not condition(tasks := len(asyncio.all_tasks())):
            await asyncio.sleep(0.01)
        return tasks

    return asyncio.run_coroutine_threadsafe(count(), served.server.loop).result()


def test_a_client_that_is_killed_with_200_polls_open_leaves_nothing(serve):
    served = serve()
    idle = await_tasks(served, lambda _: True)
    command = [sys.executable, "-c", POLLER, served.address]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as poller:
        await_tasks(served, lambda tasks: tasks >= idle + 400)  # gRPC runs two for each call
        assert served.client.move_forward(0.2).success
        poller.kill()
    assert await_tasks(served, lambda tasks: tasks <= idle) == idle
    assert served.client.move_forward(0.2).success
