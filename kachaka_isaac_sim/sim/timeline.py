"""What is known of a logged run as a whole: its events, its length and how it ends."""

from kachaka_isaac_sim.sim.log import RunLog, this_release
from kachaka_isaac_sim.sim.playthrough import Mark, Progress


class Timeline:
    """Every pass through a log finds the same, so it keeps what the farthest has found.

    One thread writes to it, and any may read it.
    """

    def __init__(self, log: RunLog) -> None:
        self._release = log.release
        self.rate = log.setup.config.clock.control_rate  # ticks in a second
        self.length = log.last_tick
        self.marks: list[Mark] = []  # it only grows
        self.known_until = -1  # the tick up to which it has every mark
        self.is_filling = False  # whether something runs ahead of the replay to complete it
        self.differences: list[str] | None = None  # None until the end, or if the log has none

    @property
    def is_complete(self) -> bool:
        return self.known_until >= self.length

    def learn(self, progress: Progress) -> None:
        if progress.tick > self.known_until:
            self.marks += progress.marks[len(self.marks) - progress.skipped :]
            self.length, self.differences = progress.length, progress.differences
            self.known_until = progress.tick

    def verdict(self) -> str:
        """Once it is complete."""
        if self.differences is None:
            return "the log has no end, as its run was cut off; it was replayed to its last request"
        if not self.differences:
            return "the replay ended exactly as the run did"
        reason = "it needs the same code, libraries and kind of processor"
        if self._release != this_release():
            reason = f"release {self._release} wrote the log, and the simulator has changed since"
        return f"the replay ended otherwise: {'; '.join(self.differences)}; {reason}"
