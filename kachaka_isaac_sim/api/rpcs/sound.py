"""The speaker."""

from kachaka_api.generated import kachaka_api_pb2 as pb2

from kachaka_isaac_sim.api.link import Context, Link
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
