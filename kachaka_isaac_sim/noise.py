"""Random numbers that a seed repeats."""

import zlib

import numpy as np

from kachaka_isaac_sim.geometry import Floats

_BLOCK = 1024


class NoiseStream:
    """Standard normal numbers for one noise source."""

    def __init__(self, entropy: tuple[int, ...]) -> None:
        self._entropy = entropy
        self.restart()

    def restart(self) -> None:
        self.generator = np.random.default_rng(self._entropy)
        self._drawn: list[float] = []

    def next(self) -> float:
        # NumPy takes as long for one number as for a hundred.
        if not self._drawn:
            self._drawn = self.generator.standard_normal(_BLOCK).tolist()
        return self._drawn.pop()

    def array(self, count: int) -> Floats:
        return self.generator.standard_normal(count)


class Noise:
    """Gives each source a stream of its own, so that using one never shifts another."""

    def __init__(self, seed: int, robot: str) -> None:
        self._entropy = (seed, zlib.crc32(robot.encode()))
        self._streams: list[NoiseStream] = []

    def stream(self, source: str) -> NoiseStream:
        self._streams.append(NoiseStream((*self._entropy, zlib.crc32(source.encode()))))
        return self._streams[-1]

    def for_frame(self, source: str, number: int) -> np.random.Generator:
        """The same numbers for a frame, whichever other frames were made."""
        return np.random.default_rng((*self._entropy, zlib.crc32(source.encode()), number))

    def restart(self) -> None:
        for stream in self._streams:
            stream.restart()
