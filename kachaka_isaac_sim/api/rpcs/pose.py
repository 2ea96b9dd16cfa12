"""The believed pose, and the transforms."""

from collections.abc import AsyncIterator, Iterable

from kachaka_api.generated import kachaka_api_pb2 as pb2

from kachaka_isaac_sim.api.geometry_messages import (
    pose_from_message,
    pose_message,
    quaternion_message,
    vector_message,
)
from kachaka_isaac_sim.api.link import Context, Link
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.robot import frames
from kachaka_isaac_sim.simulation.requests import SetRobotPose


class PoseRpcs:
    def __init__(self, link: Link) -> None:
        self._link, self._memory = link, link.robot.memory
        self._static = Feed(self._static_transforms())
        for feed in (self._memory.locations, self._memory.shelves):
            feed.listen(lambda _: self._static.publish(self._static_transforms()))

    async def get_robot_pose(self, request: pb2.GetRequest, _: Context) -> pb2.GetRobotPoseResponse:
        metadata, belief = await self._link.poll(self._link.robot.localization.belief, request)
        return pb2.GetRobotPoseResponse(metadata=metadata, pose=pose_message(belief.pose))

    async def set_robot_pose(
        self, request: pb2.SetRobotPoseRequest, _: Context
    ) -> pb2.SetRobotPoseResponse:
        pose = pose_from_message(request.pose) if request.HasField("pose") else None
        return pb2.SetRobotPoseResponse(result=await self._link.result_of(SetRobotPose(pose)))

    async def get_static_transform(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetStaticTransformResponse:
        metadata, (time, transforms) = await self._link.poll(self._static, request)
        return pb2.GetStaticTransformResponse(
            metadata=metadata, transforms=self._messages(time, transforms)
        )

    async def get_dynamic_transform(
        self, *_: object
    ) -> AsyncIterator[pb2.GetDynamicTransformResponse]:
        cursor = 0
        while True:
            cursor, belief = await self._link.read(self._link.robot.localization.belief, cursor)
            transforms = frames.pose_transforms(belief.pose, belief.odometry_pose)
            yield pb2.GetDynamicTransformResponse(
                transforms=self._messages(belief.time, transforms)
            )

    def _static_transforms(self) -> tuple[float, list[frames.Transform]]:
        layout = frames.layout_transforms(self._memory.locations.value, self._memory.shelves.value)
        return self._link.simulation.clock.time, frames.body_transforms(self._link.config) + layout

    def _messages(
        self, time: float, transforms: Iterable[frames.Transform]
    ) -> list[pb2.RosTransformStamped]:
        return [
            pb2.RosTransformStamped(
                header=self._link.header(time, transform.parent),
                child_frame_id=transform.child,
                translation=vector_message(transform.translation),
                rotation=quaternion_message(transform.rotation),
            )
            for transform in transforms
        ]
