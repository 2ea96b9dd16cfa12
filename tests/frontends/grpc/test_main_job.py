import asyncio

import kachaka_api
from kachaka_api import pb2

from tests.driver import ON_CHARGER, await_reply
from tests.poses import assert_near, assert_shelf_near


def test_the_sync_client_delivers_a_shelf(simulate):
    sim = simulate("battery.initial_level=50", realtime="max")
    client = sim.client
    client.update_resolver()
    assert client.move_shelf("Shelf", "Kitchen").success
    assert client.get_moving_shelf_id() == "S01"
    assert client.undock_shelf().success
    assert client.get_last_command_result()[1].undock_shelf_command.target_shelf_id == "S01"
    assert_shelf_near(sim.state()["shelves"]["S01"], (0.5, 1.2, 1.5708))
    assert client.return_shelf("S01").success
    assert client.return_home().success

    state = sim.state()
    assert_shelf_near(state["shelves"]["S01"], (1.5, -1.3, 0))
    assert_near(state["pose"], ON_CHARGER)
    assert state["collisions"] == 0
    level, status = client.get_battery_info()
    assert status == pb2.POWER_SUPPLY_STATUS_CHARGING
    await_reply(sim.stub.GetBatteryInfo, lambda r: r.remaining_percentage > level + 0.1)
    assert [entry.success for entry in client.get_history_list()] == [True] * 4


def test_the_aio_client_delivers_a_shelf_while_it_streams(simulate):
    sim = simulate(realtime="max")

    async def job():
        client, poses = kachaka_api.aio.KachakaApiClient(sim.address), []

        async def follow():
            async for pose in client.robot_pose.stream():
                poses.append(pose)

        follower = asyncio.create_task(follow())
        await client.update_resolver()
        results = [
            await client.move_shelf("S01", "L01"),
            await client.undock_shelf(),
            await client.return_shelf("S01"),
            await client.return_home(),
        ]
        follower.cancel()
        return results, poses

    results, poses = asyncio.run(job())
    assert all(result.success for result in results)
    assert max(pose.y for pose in poses) > 1
    assert sim.state()["charging"]
