"""Driving by hand, the settings, and stopping."""

from kachaka_api.base import MAX_ANGULAR_VELOCITY, MAX_LINEAR_VELOCITY
from kachaka_api.generated import kachaka_api_pb2 as pb2

from kachaka_isaac_sim.api.link import Context, Link
from kachaka_isaac_sim.simulation import requests


class ControlRpcs:
    def __init__(self, link: Link) -> None:
        self._link = link

    async def get_auto_homing_enabled(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetAutoHomingEnabledResponse:
        metadata, enabled = await self._link.poll(self._link.firmware.auto_homing.enabled, request)
        return pb2.GetAutoHomingEnabledResponse(metadata=metadata, enabled=enabled)

    async def set_auto_homing_enabled(
        self, request: pb2.SetAutoHomingEnabledRequest, _: Context
    ) -> pb2.SetAutoHomingEnabledResponse:
        result = await self._link.result_of(requests.SetAutoHoming(request.enable))
        return pb2.SetAutoHomingEnabledResponse(result=result)

    async def get_manual_control_enabled(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetManualControlEnabledResponse:
        metadata, enabled = await self._link.poll(self._link.robot.manual.enabled, request)
        return pb2.GetManualControlEnabledResponse(metadata=metadata, enabled=enabled)

    async def set_manual_control_enabled(
        self, request: pb2.SetManualControlEnabledRequest, _: Context
    ) -> pb2.SetManualControlEnabledResponse:
        result = await self._link.result_of(requests.SetManualMode(request.enable))
        return pb2.SetManualControlEnabledResponse(result=result)

    async def set_robot_velocity(
        self, request: pb2.SetRobotVelocityRequest, _: Context
    ) -> pb2.SetRobotVelocityResponse:
        velocity = requests.SetVelocity(
            request.linear * MAX_LINEAR_VELOCITY, request.angular * MAX_ANGULAR_VELOCITY
        )
        return pb2.SetRobotVelocityResponse(result=await self._link.result_of(velocity))

    async def set_front_torch_intensity(
        self, request: pb2.SetFrontTorchIntensityRequest, _: Context
    ) -> pb2.SetFrontTorchIntensityResponse:
        result = await self._link.result_of(requests.SetTorch("front", request.intensity))
        return pb2.SetFrontTorchIntensityResponse(result=result)

    async def set_back_torch_intensity(
        self, request: pb2.SetBackTorchIntensityRequest, _: Context
    ) -> pb2.SetBackTorchIntensityResponse:
        result = await self._link.result_of(requests.SetTorch("back", request.intensity))
        return pb2.SetBackTorchIntensityResponse(result=result)

    async def set_emergency_stop(self, *_: object) -> pb2.SetEmergencyStopResponse:
        result = await self._link.result_of(requests.EmergencyStop())
        return pb2.SetEmergencyStopResponse(result=result)

    async def restart_robot(self, *_: object) -> pb2.RestartRobotResponse:
        return pb2.RestartRobotResponse(result=await self._link.result_of(requests.Restart()))
