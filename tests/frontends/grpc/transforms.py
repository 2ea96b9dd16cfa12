"""Reads the transform tree as a user's program would."""

import numpy as np
from kachaka_api import pb2
from scipy.spatial.transform import Rotation


def read_tree(stub):
    stream = stub.GetDynamicTransform(pb2.EmptyRequest())
    transforms = [*next(stream).transforms, *stub.GetStaticTransform(pb2.GetRequest()).transforms]
    stream.cancel()
    tree = {transform.child_frame_id: transform for transform in transforms}
    assert len(tree) == len(transforms), "a frame has two parents"
    return tree


def map_from(tree, frame):
    """The 4 × 4 matrix that takes points of `frame` to the map frame."""
    if frame == "map":
        return np.eye(4)
    link, matrix = tree[frame], np.eye(4)
    turn, shift = link.rotation, link.translation
    matrix[:3, :3] = Rotation.from_quat((turn.x, turn.y, turn.z, turn.w)).as_matrix()
    matrix[:3, 3] = shift.x, shift.y, shift.z
    return map_from(tree, link.header.frame_id) @ matrix
