"""The LiDAR, the IMU and the odometry."""

import math

from kachaka_api.generated import kachaka_api_pb2 as pb2

from kachaka_isaac_sim.api.geometry_messages import vector_message, yaw_message
from kachaka_isaac_sim.api.link import Context, Link
from kachaka_isaac_sim.geometry import covariance
from kachaka_isaac_sim.robot import frames
from kachaka_isaac_sim.robot.odometry import ODOMETRY_COVARIANCE, OdometryReading
from kachaka_isaac_sim.simulation.requests import ActivateLaserScan


class SensorRpcs:
    def __init__(self, link: Link) -> None:
        self._link = link

    async def get_ros_laser_scan(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetRosLaserScanResponse:
        metadata, scan = await self._link.poll(self._link.robot.lidar.scan, request)
        lidar = self._link.config.lidar
        message = pb2.RosLaserScan(
            header=self._link.header(scan.time, frames.LASER),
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
        result = await self._link.result_of(ActivateLaserScan(request.duration_sec))
        return pb2.ActivateLaserScanResponse(result=result)

    async def get_ros_imu(self, request: pb2.GetRequest, _: Context) -> pb2.GetRosImuResponse:
        metadata, reading = await self._link.poll(self._link.robot.imu.reading, request)
        imu = self._link.config.imu
        message = pb2.RosImu(
            header=self._link.header(reading.time, frames.IMU),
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
        metadata, reading = await self._link.poll(self._link.robot.odometry.fused, request)
        return pb2.GetRosOdometryResponse(metadata=metadata, odometry=self._odometry(reading))

    async def get_ros_wheel_odometry(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetRosWheelOdometryResponse:
        metadata, reading = await self._link.poll(self._link.robot.odometry.wheel, request)
        return pb2.GetRosWheelOdometryResponse(metadata=metadata, odometry=self._odometry(reading))

    def _odometry(self, reading: OdometryReading) -> pb2.RosOdometry:
        x, y, yaw = reading.pose
        pose = pb2.Pose3d(position=pb2.Vector3(x=x, y=y), orientation=yaw_message(yaw))
        twist = pb2.Twist(
            linear=pb2.Vector3(x=reading.linear), angular=pb2.Vector3(z=reading.angular)
        )
        return pb2.RosOdometry(
            header=self._link.header(reading.time, frames.ODOM),
            child_frame_id=frames.FOOTPRINT,
            pose=pb2.Pose3dWithCovariance(pose=pose, covariance=ODOMETRY_COVARIANCE),
            twist=pb2.TwistWithCovariance(twist=twist, covariance=ODOMETRY_COVARIANCE),
        )
