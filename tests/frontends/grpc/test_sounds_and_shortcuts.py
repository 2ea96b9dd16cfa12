import io
import wave

import pytest
from kachaka_api import pb2

from kachaka_isaac_sim import InputError
from tests.driver import await_reply, failure
from tests.poses import assert_near


def wav(seconds):
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(16_000 * seconds))
    return buffer.getvalue()


def test_a_sound_plays_for_its_length_or_until_it_is_stopped(simulate):
    sim = simulate()
    stub = sim.stub
    chime = stub.AddSound(pb2.AddSoundRequest(name="チャイム", data=wav(2))).sound_id
    assert list(stub.GetSoundList(pb2.GetRequest()).sounds) == [
        pb2.Sound(id=chime, name="チャイム")
    ]

    def playing_after(seconds):
        sim.step(seconds)
        return sim.state()["sound"]

    assert stub.PlaySound(pb2.PlaySoundRequest(sound_id=chime)).result.success
    assert (playing_after(1.9), playing_after(0.2)) == (chime, "")
    stub.PlaySound(pb2.PlaySoundRequest(sound_id=chime, loop=True))
    assert playing_after(10) == chime
    assert stub.StopSound(pb2.StopSoundRequest()).result.success
    assert playing_after(0) == ""
    stub.PlaySound(pb2.PlaySoundRequest(sound_id=chime, loop=True))
    assert stub.DeleteSound(pb2.DeleteSoundRequest(sound_id=chime)).result.success
    assert playing_after(0) == ""
    assert failure(stub.PlaySound(pb2.PlaySoundRequest(sound_id=chime)).result) == -8
    assert failure(stub.DeleteSound(pb2.DeleteSoundRequest(sound_id=chime)).result) == -8


def test_sounds_have_limits_and_a_reset_forgets_them(simulate):
    sim = simulate()

    def add(name="beep", data=b"RIFF"):
        return failure(sim.stub.AddSound(pb2.AddSoundRequest(name=name, data=data)).result)

    assert [add(name=""), add(data=b""), add(data=bytes(10_000_001))] == [-1, -1, -12]
    assert [add() for _ in range(101)] == [None] * 100 + [-12]
    sim.reset()
    assert not sim.stub.GetSoundList(pb2.GetRequest()).sounds


def test_a_shortcut_starts_its_command(simulate):
    command = "command: move_to_pose, arguments: {x: 1, y: 0.5, yaw: 0}"
    sim = simulate(f"shortcuts=[{{id: out, name: 外へ, {command}}}]", realtime="max")
    assert sim.client.get_shortcuts() == {"out": "外へ"}
    assert failure(sim.client.start_shortcut_command("other")) == -8
    assert sim.client.start_shortcut_command("out").success
    assert await_reply(sim.stub.GetLastCommandResult, lambda r: r.command_id).result.success
    assert_near(sim.state()["pose"], (1, 0.5, 0))


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        (["command: dance"], "'dance' is none of move_shelf"),
        (["command: speak"], "arguments.text: Field required"),
        (["command: speak, arguments: {txt: hi}"], "unknown argument 'txt'; speak takes text"),
        (["command: localize"] * 2, r"shortcuts\[1\]: the id 'a' is used twice"),
    ],
)
def test_a_bad_shortcut_stops_the_start(simulate, entries, words):
    with pytest.raises(InputError, match=words):
        simulate(f"shortcuts=[{', '.join(f'{{id: a, name: b, {entry}}}' for entry in entries)}]")
