"""Images and detections, which are made only while someone subscribes."""

import array
import json
import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from sensor_msgs.msg import CameraInfo, CompressedImage, Image, RegionOfInterest
from std_msgs.msg import String

from kachaka_interfaces.msg import ObjectDetection, ObjectDetectionListStamped
from kachaka_isaac_sim.errors import UnavailableError
from kachaka_isaac_sim.firmware import frames
from kachaka_isaac_sim.frontends.imaging import compression
from kachaka_isaac_sim.frontends.ros import messages
from kachaka_isaac_sim.frontends.ros.messages import SENSOR
from kachaka_isaac_sim.frontends.ros.robot_node import Pump, RobotNode
from kachaka_isaac_sim.scene.optics import camera_matrices
from kachaka_isaac_sim.systems.robot.detection import Detection

_Convert = Callable[[Any, Any], Any]  # from a header and what was developed, to a message

_log = logging.getLogger(__name__)


def publish_cameras(handle: RobotNode, pump: Pump) -> None:
    cameras, settings = handle.hardware.cameras, handle.config.cameras
    topics = _CameraTopics(handle)
    for name, plain_frame in frames.CAMERAS.items():
        frame = handle.frame(plain_frame)
        raw = f"{name}_camera/image_raw"
        develop: Callable[[], Any]
        if name == "tof":
            develop, encoding = cameras.depth, compression.DEPTH_ENCODING
            packed = partial(_compressed, compression.DEPTH_FORMAT, compression.compress_depth)
            topics.add(CompressedImage, f"{raw}/compressedDepth", frame, develop, packed)
        else:
            develop = partial(cameras.colour, "front" if name == "front" else "back")
            encoding = compression.COLOUR_ENCODING
            jpeg = partial(compression.compress_colour, quality=settings.jpeg_quality)
            packed = partial(_compressed, compression.COLOUR_FORMAT, jpeg)
            topics.add(CompressedImage, f"{raw}/compressed", frame, develop, packed)
        topics.add(Image, raw, frame, develop, partial(_image, encoding))
        for topic in (f"{name}_camera/camera_info", f"{raw}/camera_info"):
            topics.add(CameraInfo, topic, frame, partial(getattr, settings, name), _camera_info)
    pump.follow(cameras.exposure, topics.publish)
    topics = _CameraTopics(handle)
    front, detect = frames.CAMERAS["front"], cameras.detections
    topics.add(ObjectDetectionListStamped, "object_detection/result", front, detect, _detections)
    topics.add(String, "sim/object_detection", front, detect, _json, messages.reliable(10))
    pump.follow(cameras.analysed, topics.publish)


class _CameraTopics:
    def __init__(self, handle: RobotNode) -> None:
        self._handle, self._cameras = handle, handle.hardware.cameras
        self._topics: list[tuple[Any, str, Callable[[], Any], _Convert]] = []
        self._unavailable = False

    def add(
        self,
        kind: Any,
        name: str,
        frame: str,
        develop: Callable[[], Any],
        convert: _Convert,
        qos: Any = SENSOR,
    ) -> None:
        publisher = self._handle.node.create_publisher(kind, name, qos)
        self._topics.append((publisher, frame, develop, convert))

    def publish(self, _: object) -> None:
        wanted = [topic for topic in self._topics if topic[0].get_subscription_count()]
        if not wanted or self._unavailable:
            return
        try:
            self._cameras.check()
        except UnavailableError as error:
            self._unavailable = True
            _log.warning("%s stays silent: %s", wanted[0][0].topic_name, error)
            return
        time, contents = self._handle.call(
            lambda: (self._cameras.exposure.value.time, [develop() for _, _, develop, _ in wanted])
        )
        for (publisher, frame, _develop, convert), content in zip(wanted, contents, strict=True):
            if content is not None:
                publisher.publish(convert(messages.header(time, frame), content))


def _image(encoding: str, header: Any, pixels: Any) -> Any:
    return Image(
        header=header,
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding=encoding,
        step=pixels[0].nbytes,
        data=array.array("B", pixels.tobytes()),  # rclpy would check bytes one by one
    )


def _compressed(kind: str, compress: Callable[[Any], bytes], header: Any, pixels: Any) -> Any:
    return CompressedImage(header=header, format=kind, data=array.array("B", compress(pixels)))


def _camera_info(header: Any, camera: Any) -> Any:
    matrices = {name.lower(): values for name, values in camera_matrices(camera)._asdict().items()}
    width, height = camera.size
    return CameraInfo(
        header=header, width=width, height=height, distortion_model="plumb_bob", **matrices
    )


def _detections(header: Any, detections: list[Detection]) -> Any:
    entries = [
        ObjectDetection(
            label=each.label - 1,  # ROS counts from 0
            roi=RegionOfInterest(
                x_offset=each.x, y_offset=each.y, width=each.width, height=each.height
            ),
            score=each.score,
            distance_median=each.distance,
        )
        for each in detections
    ]
    return ObjectDetectionListStamped(header=header, detection=entries)


def _json(header: Any, detections: list[Detection]) -> Any:
    objects = [
        {
            "label": each.label.name.lower(),
            "roi": [each.x, each.y, each.width, each.height],
            "score": each.score,
            "distance_median": each.distance,
        }
        for each in detections
    ]
    stamp = header.stamp.sec + header.stamp.nanosec / 1e9
    return String(data=json.dumps({"stamp": stamp, "objects": objects}))
