"""The LiDAR, the IMU, the odometry, the believed pose and the transforms."""

import math
from collections.abc import AsyncIterator, Iterable

from kachaka_isaac_sim.api import pb2
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.firmware import frames
from kachaka_isaac_sim.firmware.localization import ODOMETRY_COVARIANCE, OdometryReading
from kachaka_isaac_sim.frontends.grpc.endpoint import Context, Endpoint
from kachaka_isaac_sim.frontends.grpc.messages import (
    pose_from_message,
    pose_message,
    quaternion_message,
    vector_message,
    yaw_message,
)
from kachaka_isaac_sim.geometry import covariance
from kachaka_isaac_sim.sim.controls import robot_api


class SensorRpcs:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    async def get_ros_laser_scan(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetRosLaserScanResponse:
        metadata, scan = await self._endpoint.poll(self._endpoint.base.lidar.scan, request)
        lidar = self._endpoint.config.lidar
        message = pb2.RosLaserScan(
            header=self._endpoint.header(scan.time, frames.LASER),
            angle_min=-math.pi,
            angle_max=math.pi,
            angle_increment=math.tau / (len(scan.ranges) - 1),
            time_increment=0.0,  # all rays are cast at one instant
            scan_time=1 / lidar.rate,
            range_min=lidar.range_min,
            range_max=lidar.range_max,
            ranges=scan.ranges.tolist(),
        )
        return pb2.GetRosLaserScanResponse(metadata=metadata, scan=message)

    async def activate_laser_scan(
        self, request: pb2.ActivateLaserScanRequest, _: Context
    ) -> pb2.ActivateLaserScanResponse:
        result = await self._endpoint.result_of(robot_api.activate_laser_scan(request.duration_sec))
        return pb2.ActivateLaserScanResponse(result=result)

    async def get_ros_imu(self, request: pb2.GetRequest, _: Context) -> pb2.GetRosImuResponse:
        metadata, reading = await self._endpoint.poll(self._endpoint.base.imu, request)
        imu = self._endpoint.config.imu
        message = pb2.RosImu(
            header=self._endpoint.header(reading.time, frames.IMU),
            orientation=yaw_message(reading.yaw),
            orientation_covariance=covariance((imu.gyro_noise,) * 3),
            angular_velocity=vector_message(reading.angular_velocity),
            angular_velocity_covariance=covariance((imu.gyro_noise,) * 3),
            linear_acceleration=vector_message(reading.acceleration),
            linear_acceleration_covariance=covariance((imu.accel_noise,) * 3),
        )
        return pb2.GetRosImuResponse(metadata=metadata, imu=message)

    async def get_ros_odometry(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetRosOdometryResponse:
        metadata, reading = await self._endpoint.poll(self._endpoint.base.odometry.fused, request)
        return pb2.GetRosOdometryResponse(metadata=metadata, odometry=self._odometry(reading))

    async def get_ros_wheel_odometry(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetRosWheelOdometryResponse:
        metadata, reading = await self._endpoint.poll(self._endpoint.base.odometry.wheel, request)
        return pb2.GetRosWheelOdometryResponse(metadata=metadata, odometry=self._odometry(reading))

    def _odometry(self, reading: OdometryReading) -> pb2.RosOdometry:
        x, y, yaw = reading.pose
        pose = pb2.Pose3d(position=pb2.Vector3(x=x, y=y), orientation=yaw_message(yaw))
        twist = pb2.Twist(
            linear=pb2.Vector3(x=reading.linear), angular=pb2.Vector3(z=reading.angular)
        )
        return pb2.RosOdometry(
            header=self._endpoint.header(reading.time, frames.ODOM),
            child_frame_id=frames.FOOTPRINT,
            pose=pb2.Pose3dWithCovariance(pose=pose, covariance=ODOMETRY_COVARIANCE),
            twist=pb2.TwistWithCovariance(twist=twist, covariance=ODOMETRY_COVARIANCE),
        )


class PoseRpcs:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._listing = endpoint, endpoint.base.memory.listing
        self._static = Feed(self._static_transforms())
        for feed in (self._listing.locations, self._listing.shelves):
            feed.listen(lambda _: self._static.publish(self._static_transforms()))

    async def get_robot_pose(self, request: pb2.GetRequest, _: Context) -> pb2.GetRobotPoseResponse:
        metadata, belief = await self._endpoint.poll(
            self._endpoint.base.localization.belief, request
        )
        return pb2.GetRobotPoseResponse(metadata=metadata, pose=pose_message(belief.pose))

    async def set_robot_pose(
        self, request: pb2.SetRobotPoseRequest, _: Context
    ) -> pb2.SetRobotPoseResponse:
        pose = pose_from_message(request.pose) if request.HasField("pose") else None
        return pb2.SetRobotPoseResponse(
            result=await self._endpoint.result_of(robot_api.set_robot_pose(pose))
        )

    async def get_static_transform(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetStaticTransformResponse:
        metadata, (time, transforms) = await self._endpoint.poll(self._static, request)
        return pb2.GetStaticTransformResponse(
            metadata=metadata, transforms=self._messages(time, transforms)
        )

    async def get_dynamic_transform(
        self, *_: object
    ) -> AsyncIterator[pb2.GetDynamicTransformResponse]:
        cursor = 0
        while True:
            cursor, belief = await self._endpoint.read(
                self._endpoint.base.localization.belief, cursor
            )
            transforms = frames.pose_transforms(belief.pose, belief.odometry_pose)
            yield pb2.GetDynamicTransformResponse(
                transforms=self._messages(belief.time, transforms)
            )

    def _static_transforms(self) -> tuple[float, list[frames.Transform]]:
        layout = frames.layout_transforms(
            self._listing.locations.value, self._listing.shelves.value
        )
        return self._endpoint.simulation.clock.time, frames.body_transforms(
            self._endpoint.config
        ) + layout

    def _messages(
        self, time: float, transforms: Iterable[frames.Transform]
    ) -> list[pb2.RosTransformStamped]:
        return [
            pb2.RosTransformStamped(
                header=self._endpoint.header(time, transform.parent),
                child_frame_id=transform.child,
                translation=vector_message(transform.translation),
                rotation=quaternion_message(transform.rotation),
            )
            for transform in transforms
        ]
