"""Where each thing is on the stage."""

import math
import re

from kachaka_isaac_sim.scene.body import Kind
from kachaka_isaac_sim.scene.world import World

ROOT = "/World"
FLOOR = f"{ROOT}/floor"
SCENE = f"{ROOT}/scene"
LOOKS = f"{ROOT}/materials"
PHYSICS = f"{ROOT}/physics"
OVERVIEW_CAMERA = f"{ROOT}/overview"
SIDES = ("left", "right")

BELT_VELOCITY = "physxSurfaceVelocity:surfaceVelocity"
# For each type of joint: the name of its drive, and USD's units in a metre or a radian.
DRIVES = {"slide": ("linear", 1.0), "hinge": ("angular", math.degrees(1))}

_BODIES = f"{ROOT}/bodies"


class StagePaths:
    def __init__(self, world: World) -> None:
        self._robots = {body.name for body in world.bodies_of(Kind.ROBOT)}
        self._prim_names: dict[str, str] = {}
        self._indices: dict[str, int] = {}
        for index, body in enumerate(world.bodies):
            # A user's id may be any text, but a prim's name must be an identifier.
            name = re.sub(r"\W|^(?=\d)", "_", body.name, flags=re.ASCII)
            while name in self._indices:
                name += f"_{index}"
            self._prim_names[body.name], self._indices[name] = name, index

    def group(self, body: str) -> str:
        """All of a body: for a robot, its links and joints."""
        return f"{_BODIES}/{self._prim_names[body]}"

    def frame(self, body: str) -> str:
        """The prim that has the body's pose."""
        return f"{self.group(body)}/base" if body in self._robots else self.group(body)

    def look(self, body: str) -> str:
        """Holds all that is drawn of a body, and its cameras."""
        return f"{self.frame(body)}/look"

    def camera(self, robot: str, name: str) -> str:
        return f"{self.look(robot)}/{name}_camera"

    def torch(self, robot: str, side: str) -> str:
        return f"{self.look(robot)}/{side}_torch"

    def joint(self, body: str) -> str:
        return f"{ROOT}/joints/{self._prim_names[body]}"

    def pin_joint(self, robot: str, shelf: str, flipped: bool) -> str:
        way = "flipped" if flipped else "aligned"
        return f"{ROOT}/pins/{self._prim_names[robot]}/{self._prim_names[shelf]}/{way}"

    def skids(self, shelf: str) -> str:
        return f"{self.frame(shelf)}/skids"

    def skid(self, shelf: str, caster: int) -> str:
        return f"{self.skids(shelf)}/skid_{caster}"

    def body_index(self, path: str) -> int:
        """In `World.bodies`, of the body that a prim belongs to; or -1."""
        if not path.startswith(f"{_BODIES}/"):
            return -1
        return self._indices.get(path.split("/")[3], -1)
