import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from kachaka_isaac_sim.geometry import Pose, Rect, quaternion_from_rpy, wrap_angle
from tests.poses import assert_near

coordinates = st.floats(-50, 50)
angles = st.floats(-20, 20)
poses = st.builds(Pose, coordinates, coordinates, angles)
rects = st.builds(Rect.centred, coordinates, coordinates, st.floats(0.01, 80), st.floats(0.01, 80))


@given(angles)
def test_wrapping_keeps_the_direction(angle):
    wrapped = wrap_angle(angle)
    assert abs(wrapped) <= math.pi
    assert np.exp(1j * wrapped) == pytest.approx(np.exp(1j * angle))


@given(poses, poses)
def test_relative_to_undoes_compose(frame, local):
    assert_near(frame.compose(local).relative_to(frame), local, 1e-9, 1e-9)
    assert_near(frame.compose(frame.inverse()), Pose(), 1e-9, 1e-9)


@given(poses, poses, poses)
def test_composition_is_associative(a, b, c):
    assert_near(a.compose(b).compose(c), a.compose(b.compose(c)), 1e-9, 1e-9)


@given(poses, coordinates, coordinates)
def test_points_transform_as_complex_numbers_do(frame, x, y):
    expected = complex(x, y) * np.exp(1j * frame.yaw) + complex(frame.x, frame.y)
    moved = frame.points_to_parent(np.array([x, y]))
    assert moved == pytest.approx([expected.real, expected.imag], abs=1e-9)
    assert frame.points_from_parent(moved) == pytest.approx([x, y], abs=1e-9)


@given(angles, angles, angles)
def test_quaternions_agree_with_scipy(roll, pitch, yaw):
    ours = Rotation.from_quat(quaternion_from_rpy(roll, pitch, yaw))
    assert ours.approx_equal(Rotation.from_euler("xyz", (roll, pitch, yaw)))


@given(rects, coordinates, coordinates)
def test_signed_distance_agrees_with_shapely(rect, x, y):
    distance = shapely.box(*rect).exterior.distance(shapely.Point(x, y))
    expected = -distance if rect.contains(x, y) else distance
    assert rect.signed_distance(np.array([x, y])) == pytest.approx(expected, abs=1e-9)


@given(rects, rects)
def test_the_pieces_around_a_hole_are_exactly_what_is_left(rect, hole):
    pieces = [shapely.box(*piece) for piece in rect.without(hole)]
    left = shapely.box(*rect).difference(shapely.box(*hole))
    assert sum(piece.area for piece in pieces) == pytest.approx(left.area, abs=1e-6)
    assert shapely.union_all(pieces).symmetric_difference(left).area < 1e-6
