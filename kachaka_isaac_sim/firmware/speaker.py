"""What the robot says and plays. Nothing is heard aloud."""

import io
import itertools
import math
import wave
from typing import NamedTuple

from kachaka_isaac_sim.clock import Clock
from kachaka_isaac_sim.config.schema import SpeakerConfig
from kachaka_isaac_sim.config.values import name_problem
from kachaka_isaac_sim.error_codes import ErrorCode, RobotError
from kachaka_isaac_sim.feeds import Event, Feed

MAX_SOUND_BYTES = 10_000_000
MAX_SOUNDS = 100
_LOUDEST = 10
_COMPRESSED_RATE = 16_000  # bytes a second, assumed of a sound that is not a WAV file


class Sound(NamedTuple):
    id: str
    name: str
    seconds: float


class Speaker:
    def __init__(self, config: SpeakerConfig, clock: Clock) -> None:
        self._config, self._clock = config, clock
        self._numbers = itertools.count(1)
        self._playing, self._playing_until = "", 0.0
        self.volume = Feed(config.volume)
        self.sounds: Feed[tuple[Sound, ...]] = Feed(())
        self.spoke: Event[str] = Event()
        self.last_speech = ""

    @property
    def playing(self) -> str:
        """A sound's id, or nothing."""
        return self._playing if self._clock.time < self._playing_until else ""

    def say(self, text: str) -> float:
        """Returns the seconds that saying it takes."""
        self.last_speech = text
        self.spoke.emit(text)
        return len(text) / self._config.speech_rate

    def set_volume(self, volume: int) -> None:
        if not 0 <= volume <= _LOUDEST:
            raise RobotError(ErrorCode.VOLUME_OUT_OF_RANGE)
        self.volume.update(volume)

    def add_sound(self, name: str, data: bytes) -> str:
        if problem := name_problem(name, slashes=False) or ("" if data else "has no data"):
            raise RobotError(ErrorCode.INVALID_REQUEST, f"the sound {name[:40]!r} {problem}")
        if len(data) > MAX_SOUND_BYTES or len(self.sounds.value) >= MAX_SOUNDS:
            limits = f"at most {MAX_SOUNDS} sounds of {MAX_SOUND_BYTES} bytes each"
            raise RobotError(ErrorCode.TOO_LARGE, limits)
        sound = Sound(f"sound-{next(self._numbers):04}", name, _duration(data))
        self.sounds.publish((*self.sounds.value, sound))
        return sound.id

    def delete_sound(self, sound_id: str) -> None:
        doomed = self._sound(sound_id)
        if self._playing == sound_id:
            self.stop()
        self.sounds.publish(tuple(sound for sound in self.sounds.value if sound is not doomed))

    def play(self, sound_id: str, loop: bool) -> None:
        seconds = self._sound(sound_id).seconds
        self._playing = sound_id
        self._playing_until = math.inf if loop else self._clock.time + seconds

    def stop(self) -> None:
        self._playing = ""

    def reset(self) -> None:
        self.stop()
        self.sounds.update(())
        self.volume.update(self._config.volume)
        self.last_speech = ""

    def _sound(self, sound_id: str) -> Sound:
        for sound in self.sounds.value:
            if sound.id == sound_id:
                return sound
        raise RobotError(ErrorCode.UNKNOWN_ID, f"no sound is {sound_id[:40]!r}")


def _duration(data: bytes) -> float:
    try:
        with wave.open(io.BytesIO(data)) as file:
            return float(file.getnframes() / file.getframerate())
    except (wave.Error, EOFError, RuntimeError, ZeroDivisionError):
        return len(data) / _COMPRESSED_RATE
