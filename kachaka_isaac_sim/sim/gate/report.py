"""What a move would hit, as data and in words."""

from typing import Any, NamedTuple

from kachaka_isaac_sim.geometry import Pose
from kachaka_isaac_sim.scene.body import Body, Kind
from kachaka_isaac_sim.sim.gate.solids import Source


class Hit(NamedTuple):
    after: float  # s from the judgement
    pose: Pose  # of the robot then
    touches: bool  # or it only comes within the margin
    moving: Source
    struck: Source
    struck_pose: Pose  # of that body then
    ghost: tuple[Body, ...]  # all that moves

    @property
    def part(self) -> str:
        body, part = self.moving
        if body.kind is not Kind.SHELF:
            return "the hull"
        if part.material != "shelf_frame":
            return f"the board of {body.name} at {part.top:.2f} m"
        x, y, _ = part.centre
        return (
            f"the {'front' if x > 0 else 'rear'} {'left' if y > 0 else 'right'} leg of {body.name}"
        )


class Report(NamedTuple):
    time: float
    robot: str
    command: str
    hit: Hit

    @property
    def text(self) -> str:
        hit, (x, y, yaw) = self.hit, self.hit.pose
        return (
            f"{hit.part} would {'hit' if hit.touches else 'graze'} {hit.struck.body.whole}"
            f" after {hit.after:.2f} s, with the robot at ({x:z.3f}, {y:z.3f}, {yaw:z.3f})"
        )

    def as_json(self) -> dict[str, Any]:
        hit = self.hit
        spans = [(b.z + part.bottom, b.z + part.top) for b, part in (hit.moving, hit.struck)]
        return {
            "stamp": self.time,
            "robot": self.robot,
            "command": self.command,
            "obstacle": hit.struck.body.whole,
            "part": hit.part,
            "height": [max(bottom for bottom, _ in spans), min(top for _, top in spans)],
            "after": hit.after,
            "pose": list(hit.pose),
            "touches": hit.touches,
            "text": self.text,
        }
