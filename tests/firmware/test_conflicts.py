"""The test for two robots' ways, against exact geometry."""

import numpy as np
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from kachaka_isaac_sim.firmware.navigation.conflicts import Sweep, conflicts, first_conflict
from kachaka_isaac_sim.firmware.navigation.fit import line_poses
from kachaka_isaac_sim.geometry import Pose, Rect

TOWING = [Rect(-0.15, -0.12, 0.237, 0.12), Rect(-0.165, -0.245, 0.165, 0.245)]
GAP = 0.1
poses = st.builds(Pose, st.floats(-1.5, 1.5), st.floats(-1.5, 1.5), st.floats(-3.2, 3.2))


def shapes(sweep):
    return [
        shapely.union_all(
            [shapely.Polygon(Pose(*pose).points_to_parent(rect.corners())) for rect in TOWING]
        )
        for pose in sweep.poses
    ]


@given(poses, poses)
@settings(max_examples=40)
def test_every_pose_within_the_gap_is_marked_and_none_far_beyond_it(one, other):
    own, theirs = (Sweep(line_poses(at, at.ahead(1.5)), np.array(TOWING)) for at in (one, other))
    apart = shapely.distance(shapes(own), shapely.GeometryCollection(shapes(theirs)))
    marks = conflicts(own, theirs, GAP)
    assert marks[apart < GAP - 1e-6].all()
    assert not marks[apart > GAP * 2**0.5 + 1e-6].any()  # corner to corner, a side reads short
    assert first_conflict(own, theirs, GAP) == (marks.argmax() if marks.any() else len(marks))
