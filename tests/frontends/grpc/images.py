import cv2
import numpy as np


def pixels_of(image):
    """Of a raw image."""
    if image.encoding == "16UC1":
        return np.frombuffer(image.data, "<u2").reshape(image.height, image.step // 2)
    assert image.encoding == "rgb8"
    return np.frombuffer(image.data, np.uint8).reshape(image.height, image.step // 3, 3)


def decoded(data):
    """As the official demos decode a JPEG: to BGR."""
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)


def camera(client, name):
    info = getattr(client, f"get_{name}_camera_ros_camera_info")()
    return info, getattr(client, f"get_{name}_camera_ros_image")()
