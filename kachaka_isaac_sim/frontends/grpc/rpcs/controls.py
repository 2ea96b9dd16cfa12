"""Driving by hand, the settings, the speaker, and stopping."""

from kachaka_api.base import MAX_ANGULAR_VELOCITY, MAX_LINEAR_VELOCITY

from kachaka_isaac_sim.api import pb2
from kachaka_isaac_sim.error_codes import RobotError
from kachaka_isaac_sim.frontends.grpc.endpoint import Context, Endpoint, refusal, to_result
from kachaka_isaac_sim.sim.controls import robot_api


class ControlRpcs:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    async def get_auto_homing_enabled(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetAutoHomingEnabledResponse:
        metadata, enabled = await self._endpoint.poll(
            self._endpoint.firmware.auto_homing.enabled, request
        )
        return pb2.GetAutoHomingEnabledResponse(metadata=metadata, enabled=enabled)

    async def set_auto_homing_enabled(
        self, request: pb2.SetAutoHomingEnabledRequest, _: Context
    ) -> pb2.SetAutoHomingEnabledResponse:
        result = await self._endpoint.result_of(robot_api.set_auto_homing(request.enable))
        return pb2.SetAutoHomingEnabledResponse(result=result)

    async def get_manual_control_enabled(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetManualControlEnabledResponse:
        metadata, enabled = await self._endpoint.poll(self._endpoint.base.manual.enabled, request)
        return pb2.GetManualControlEnabledResponse(metadata=metadata, enabled=enabled)

    async def set_manual_control_enabled(
        self, request: pb2.SetManualControlEnabledRequest, _: Context
    ) -> pb2.SetManualControlEnabledResponse:
        result = await self._endpoint.result_of(robot_api.set_manual_mode(request.enable))
        return pb2.SetManualControlEnabledResponse(result=result)

    async def set_robot_velocity(
        self, request: pb2.SetRobotVelocityRequest, _: Context
    ) -> pb2.SetRobotVelocityResponse:
        velocity = robot_api.set_velocity(
            request.linear * MAX_LINEAR_VELOCITY, request.angular * MAX_ANGULAR_VELOCITY
        )
        return pb2.SetRobotVelocityResponse(result=await self._endpoint.result_of(velocity))

    async def set_front_torch_intensity(
        self, request: pb2.SetFrontTorchIntensityRequest, _: Context
    ) -> pb2.SetFrontTorchIntensityResponse:
        result = await self._endpoint.result_of(robot_api.set_torch("front", request.intensity))
        return pb2.SetFrontTorchIntensityResponse(result=result)

    async def set_back_torch_intensity(
        self, request: pb2.SetBackTorchIntensityRequest, _: Context
    ) -> pb2.SetBackTorchIntensityResponse:
        result = await self._endpoint.result_of(robot_api.set_torch("back", request.intensity))
        return pb2.SetBackTorchIntensityResponse(result=result)

    async def set_emergency_stop(self, *_: object) -> pb2.SetEmergencyStopResponse:
        result = await self._endpoint.result_of(robot_api.emergency_stop())
        return pb2.SetEmergencyStopResponse(result=result)

    async def restart_robot(self, *_: object) -> pb2.RestartRobotResponse:
        return pb2.RestartRobotResponse(result=await self._endpoint.result_of(robot_api.restart()))


class SoundRpcs:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    async def get_speaker_volume(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetSpeakerVolumeResponse:
        metadata, volume = await self._endpoint.poll(self._endpoint.base.speaker.volume, request)
        return pb2.GetSpeakerVolumeResponse(metadata=metadata, volume=volume)

    async def set_speaker_volume(
        self, request: pb2.SetSpeakerVolumeRequest, _: Context
    ) -> pb2.SetSpeakerVolumeResponse:
        result = await self._endpoint.result_of(robot_api.set_volume(request.volume))
        return pb2.SetSpeakerVolumeResponse(result=result)

    async def get_sound_list(self, request: pb2.GetRequest, _: Context) -> pb2.GetSoundListResponse:
        metadata, sounds = await self._endpoint.poll(self._endpoint.base.speaker.sounds, request)
        entries = [pb2.Sound(id=sound.id, name=sound.name) for sound in sounds]
        return pb2.GetSoundListResponse(metadata=metadata, sounds=entries)

    async def add_sound(self, request: pb2.AddSoundRequest, _: Context) -> pb2.AddSoundResponse:
        try:
            sound_id = await self._endpoint.ask_async(
                robot_api.add_sound(request.name, request.data)
            )
        except RobotError as error:
            return pb2.AddSoundResponse(result=refusal("AddSound", error))
        return pb2.AddSoundResponse(result=to_result(None), sound_id=sound_id)

    async def delete_sound(
        self, request: pb2.DeleteSoundRequest, _: Context
    ) -> pb2.DeleteSoundResponse:
        result = await self._endpoint.result_of(robot_api.delete_sound(request.sound_id))
        return pb2.DeleteSoundResponse(result=result)

    async def play_sound(self, request: pb2.PlaySoundRequest, _: Context) -> pb2.PlaySoundResponse:
        result = await self._endpoint.result_of(
            robot_api.play_sound(request.sound_id, request.loop)
        )
        return pb2.PlaySoundResponse(result=result)

    async def stop_sound(self, *_: object) -> pb2.StopSoundResponse:
        return pb2.StopSoundResponse(result=await self._endpoint.result_of(robot_api.stop_sound()))
