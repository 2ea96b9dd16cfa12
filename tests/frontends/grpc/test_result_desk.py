"""When the desk lets a result go. The hold is an hour, so a test that sat it out would hang."""

import asyncio

from kachaka_isaac_sim.firmware.commands.model import Outcome, Running, Speak
from kachaka_isaac_sim.frontends.grpc.results import ResultQueue


class Bench:
    def __init__(self):
        self.desk = ResultQueue(longest_hold=3600)

    def start(self, *ids):
        for command_id in ids:
            self.desk.on_started(command_id, "peer")
            self.desk._tickets[command_id].started -= 3600  # too long ago for a waiter to arrive

    def finish(self, *ids):
        for command_id in ids:
            self.desk.on_finished(Outcome(command_id, Speak(""), None, "", 0.0))

    async def wait_as_the_client_does(self, command_id):
        cursor, outcome = self.desk.state.latest[0], None
        while not outcome or outcome.id != command_id:
            cursor, outcome = await self.desk.read(cursor, "peer")
        return (await self.desk.read(0, "peer"))[1].id


def test_a_waiter_is_not_held_up_by_results_that_it_has_passed_over():
    async def scene():
        bench, ids = Bench(), [str(number) for number in range(60)]
        bench.start(*ids)
        waiter = asyncio.create_task(bench.wait_as_the_client_does(ids[-1]))
        await asyncio.sleep(0)
        bench.finish(*ids)
        return await waiter

    assert asyncio.run(scene()) == "59"


def test_a_waiter_that_gave_up_does_not_hold_up_the_next():
    async def scene():
        bench = Bench()
        bench.start("abandoned")
        quitter = asyncio.create_task(bench.wait_as_the_client_does("abandoned"))
        await asyncio.sleep(0)
        quitter.cancel()
        await asyncio.gather(quitter, return_exceptions=True)
        bench.start("next")
        bench.finish("abandoned", "next")
        return await bench.wait_as_the_client_does("next")

    assert asyncio.run(scene()) == "next"


def test_a_result_does_not_show_while_the_state_still_names_its_command():
    async def scene():
        bench = Bench()
        bench.desk.on_running(Running("mine", Speak("")))
        bench.finish("mine")
        early = (await bench.desk.read(0, "peer"))[1]
        bench.desk.on_running(None)
        return early, (await bench.desk.read(0, "peer"))[1].id, bench.desk.state.value

    assert asyncio.run(scene()) == (None, "mine", None)
