"""The speaker."""

from kachaka_api.generated import kachaka_api_pb2 as pb2

from kachaka_isaac_sim.api.link import Context, Link, refusal, to_result
from kachaka_isaac_sim.robot.error_codes import RobotError
from kachaka_isaac_sim.simulation import requests


class SoundRpcs:
    def __init__(self, link: Link) -> None:
        self._link = link

    async def get_speaker_volume(
        self, request: pb2.GetRequest, _: Context
    ) -> pb2.GetSpeakerVolumeResponse:
        metadata, volume = await self._link.poll(self._link.robot.speaker.volume, request)
        return pb2.GetSpeakerVolumeResponse(metadata=metadata, volume=volume)

    async def set_speaker_volume(
        self, request: pb2.SetSpeakerVolumeRequest, _: Context
    ) -> pb2.SetSpeakerVolumeResponse:
        result = await self._link.result_of(requests.SetVolume(request.volume))
        return pb2.SetSpeakerVolumeResponse(result=result)

    async def get_sound_list(self, request: pb2.GetRequest, _: Context) -> pb2.GetSoundListResponse:
        metadata, sounds = await self._link.poll(self._link.robot.speaker.sounds, request)
        entries = [pb2.Sound(id=sound.id, name=sound.name) for sound in sounds]
        return pb2.GetSoundListResponse(metadata=metadata, sounds=entries)

    async def add_sound(self, request: pb2.AddSoundRequest, _: Context) -> pb2.AddSoundResponse:
        try:
            sound_id = await self._link.post(requests.AddSound(request.name, request.data))
        except RobotError as error:
            return pb2.AddSoundResponse(result=refusal("AddSound", error))
        return pb2.AddSoundResponse(result=to_result(None), sound_id=sound_id)

    async def delete_sound(
        self, request: pb2.DeleteSoundRequest, _: Context
    ) -> pb2.DeleteSoundResponse:
        result = await self._link.result_of(requests.DeleteSound(request.sound_id))
        return pb2.DeleteSoundResponse(result=result)

    async def play_sound(self, request: pb2.PlaySoundRequest, _: Context) -> pb2.PlaySoundResponse:
        result = await self._link.result_of(requests.PlaySound(request.sound_id, request.loop))
        return pb2.PlaySoundResponse(result=result)

    async def stop_sound(self, *_: object) -> pb2.StopSoundResponse:
        return pb2.StopSoundResponse(result=await self._link.result_of(requests.StopSound()))
