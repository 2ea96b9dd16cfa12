"""What the robot says. Nothing is played aloud."""

from kachaka_isaac_sim.config.schema import SpeakerConfig
from kachaka_isaac_sim.feeds import Event, Feed
from kachaka_isaac_sim.robot.error_codes import ErrorCode, RobotError

_LOUDEST = 10


class Speaker:
    def __init__(self, config: SpeakerConfig) -> None:
        self._config = config
        self.volume = Feed(config.volume)
        self.spoke: Event[str] = Event()
        self.last_speech = ""

    def say(self, text: str) -> float:
        """Returns the seconds that saying it takes."""
        self.last_speech = text
        self.spoke.emit(text)
        return len(text) / self._config.speech_rate

    def set_volume(self, volume: int) -> None:
        if not 0 <= volume <= _LOUDEST:
            raise RobotError(ErrorCode.VOLUME_OUT_OF_RANGE)
        self.volume.update(volume)

    def reset(self) -> None:
        self.volume.update(self._config.volume)
        self.last_speech = ""
