"""What the panels say and draw."""

import html
import math

import numpy as np
import pytest

from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.firmware.commands import model
from kachaka_isaac_sim.frontends.viewer.panel.camera import BOX_COLOURS, depth_in_colour, with_boxes
from kachaka_isaac_sim.frontends.viewer.panel.status import describe, status_html
from kachaka_isaac_sim.frontends.viewer.state import Track, capture
from kachaka_isaac_sim.geometry import Rect
from kachaka_isaac_sim.systems.robot.detection import Detection, Label
from tests.rig import Rig, block

MARKUP = "<b>棚</b>"


def status(rig, refusal=None):
    return status_html(rig.time, capture(rig.simulation, [Track(rig.robot)]).robots[0], refusal)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (model.MoveShelf("S09", "L09"), "Deliver S09 to L09"),
        (model.ReturnShelf(), "Return the shelf"),
        (model.MoveToPose(-0.001, 2.0, 0.0), "Go to (0.00, 2.00)"),
        (model.MoveForward(-0.5), "Move 0.5 m back"),
        (model.RotateInPlace(-math.pi / 2), "Turn 90° right"),
        (model.Speak("あ" * 81), f"Say “{'あ' * 80}…”"),
    ],
)
def test_commands_in_words(command, words):
    assert describe(command, [], []) == words


def test_text_is_escaped_as_command_queue_result_and_refusal():
    rig = Rig()
    rig.do(model.Speak(MARKUP))
    for _ in range(7):
        rig.start(model.Speak(MARKUP))
    shown = status(rig, RobotError(ErrorCode.UNKNOWN_ID, MARKUP))
    assert "<b>" not in shown
    assert shown.count(html.escape(MARKUP)) == 1 + 4 + 1 + 1
    assert "and 2 more" in shown


def test_a_failure_is_told_with_its_code():
    rig = Rig()
    rig.do(model.MoveToPose(50, 50, 0))
    assert "There is no way to the destination" in status(rig)
    assert "(19001)" in status(rig)


def test_a_failure_names_its_body_as_text_and_keeps_its_place_until_the_robot_moves_on():
    rig = Rig(unmapped=[block(Rect(1, -0.5, 1.5, 0.5), name=MARKUP)])

    def marked():
        return capture(rig.simulation, [Track(rig.robot)]).robots[0].failure_place

    for move_on in (lambda: rig.control("reset"), lambda: rig.start(model.Speak("On we go"))):
        rig.start(model.RotateInPlace(1.0))
        rig.commands.fail_move(RobotError(ErrorCode(19001), "it is blocked", (1.0, 0.0)))
        rig.finish()
        assert f"it is blocked ({html.escape(MARKUP)})" in status(rig)
        assert marked() == (1.0, 0.0)
        move_on()
        assert marked() is None


def test_a_trail_follows_the_robot_until_a_teleport_or_a_stop():
    rig = Rig()
    track = Track(rig.robot)
    track.start()
    rig.do(model.MoveForward(1.0))
    assert track.trail[0].x == pytest.approx(0, abs=0.01)
    assert track.trail[-1].x == pytest.approx(1, abs=0.1)
    rig.control("teleport", -1.0, 0.0, 0.0)
    track.stop()
    rig.do(model.MoveForward(0.5))
    assert [pose.x for pose in track.trail] == pytest.approx([-1.0])


def test_a_box_is_drawn_where_the_detection_is_at_any_size_of_frame():
    person = Detection(Label.PERSON, x=480, y=240, width=240, height=240, score=0.9, distance=2.0)
    picture = with_boxes(np.zeros((720, 960, 3), np.uint8), [person])
    assert picture.shape == (360, 480, 3)
    assert tuple(picture[180, 240]) == tuple(picture[240, 300]) == BOX_COLOURS[Label.PERSON]
    assert not picture[180, 300].any()


def test_depth_is_brighter_when_near_and_black_with_no_return():
    depth = np.repeat(np.array([[0, 300, 2900]], np.uint16), 160, axis=1)
    nothing, near, far = depth_in_colour(depth, 3.0)[0, 80::160].sum(axis=1)
    assert 0 == nothing < far < near
