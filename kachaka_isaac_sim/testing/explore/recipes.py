"""Where each kind of fault is worth aiming, and with which settings. The likeliest come first."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from kachaka_isaac_sim.scene.site import LocationType
from kachaka_isaac_sim.scene.world import World
from kachaka_isaac_sim.sim.faults.catalogue import FAULTS
from kachaka_isaac_sim.sim.faults.fault import Lasting
from kachaka_isaac_sim.testing.explore.moments import Moment, Phase
from kachaka_isaac_sim.testing.scenarios.model import Entry

_MOVING: tuple[Phase, ...] = ("midway", "towing", "early", "late")
_ANY_CALL: tuple[Phase, ...] = ("order", "accepted", "call", "midway", "late", "idle")
_PATIENCE = 60.0  # s that the robot or an application may wait before it gives up
_NOTICING = 10.0  # s


class Recipe(NamedTuple):
    phases: tuple[Phase, ...]
    settings: Sequence[Mapping[str, Any]]  # each has `seconds`, unless the fault ends otherwise


class Scale(NamedTuple):
    """Of the run with no fault."""

    longest_command: float  # s
    length: float  # s

    @property
    def long(self) -> int:
        """Seconds that outlast a command, and the waiting for it."""
        return 10 * math.ceil((2 * self.longest_command + _PATIENCE) / 10)

    def delay_by(self, seconds: float | None) -> int:
        """The most that a fault need cost: its own time, noticing it, undoing and redoing."""
        return math.ceil((seconds or self.long) + _NOTICING + 2 * self.longest_command)


def scale_of(moments: Sequence[Moment], length: float) -> Scale:
    early, late = ([m.span for m in moments if m.phase == phase] for phase in ("early", "late"))
    trips = (last[1] - first[0] for first, last in zip(early, late, strict=True))
    return Scale(max(trips, default=0.0), length)


def recipes(world: World, timeline: Sequence[Entry], scale: Scale) -> dict[str, Recipe]:
    long, whole = scale.long, scale.long + 10 * math.ceil(scale.length / 10)
    shelves = dict.fromkeys(entry.subject for entry in timeline if entry.kind == "docked")
    places = [each.id for each in world.ground.site.locations if each.type is LocationType.PLAIN]
    errands = [
        {},
        {"command": "speak", "arguments": {"text": "Hello"}},
        *(
            {"command": "move_to_location", "arguments": {"target_location_id": place}}
            for place in places[-1:]
        ),
    ]

    def lasting(*seconds: float, **settings: Any) -> list[dict[str, Any]]:
        return [settings | {"seconds": each} for each in seconds]

    def varied(key: str, *values: float, seconds: float) -> list[dict[str, Any]]:
        return [{key: value, "seconds": seconds} for value in values]

    until_cancelled = [{}, *lasting(20, long)]
    known = {
        "shelf_moved": Recipe(
            ("order", "early", "idle"),
            [{"shelf": shelf, "seconds": seconds} for seconds in (long, 20) for shelf in shelves],
        ),
        "shelf_dropped": Recipe(("towing",), [{}]),
        "blocked_path": Recipe(_MOVING, [*lasting(long, 10), *lasting(long, width=0.4)]),
        "low_battery": Recipe(
            ("start", "order", "midway", "idle"), varied("level", 5, 25, 0, seconds=whole)
        ),
        "pose_jump": Recipe(("late", "midway", "order"), [*lasting(20), *lasting(5, x=-0.3, y=0)]),
        "lidar_fault": Recipe(("midway", "order", "idle"), lasting(20, long)),
        "degraded_sensors": Recipe(("start", "order"), lasting(whole, 10)),
        "wheel_slip": Recipe(("early", "towing", "order", "accepted"), lasting(10, long)),
        "pause": Recipe(("midway", "order", "towing", "idle", "waiting"), lasting(20, long, 2)),
        "app_command": Recipe((*_MOVING, "idle", "waiting", "accepted"), errands),
        "stuck_command": Recipe(("midway", "towing", "order"), until_cancelled),
        "stuck_pending": Recipe(("order",), until_cancelled),
        "lost_completion": Recipe(("order", "failing"), [*lasting(long), *lasting(whole, count=2)]),
        "lost_preemption": Recipe(("preempted", "start"), lasting(whole)),
        "replaced_result": Recipe(("order", "failing"), lasting(long)),
        "slow_pending": Recipe(("order", "start"), varied("window", 2, 8, 0.3, seconds=whole)),
        "no_map": Recipe(("start", "order", "call", "midway"), lasting(20, long)),
        "quiet_polls": Recipe(("start", "order"), varied("timeout", 3, 37, 10, seconds=whole)),
        "stale_frame": Recipe(("start", "order", "call"), lasting(whole)),
        "latency": Recipe(("start", *_ANY_CALL), varied("round_trip", 3, 8, 0.3, 20, seconds=long)),
        "stalled_connection": Recipe(_ANY_CALL, lasting(15, long, 3)),
        "dropped_connection": Recipe(_ANY_CALL, lasting(5, 30, 1, long)),
    }
    others = {
        name: Recipe(("order", *_MOVING), lasting(20, long) if issubclass(kind, Lasting) else [{}])
        for name, kind in FAULTS.items()
    }
    for name, kind in FAULTS.items():
        if kind.needs_device:
            each = [
                keys for one in kind.devices_in(world) for keys in lasting(long, whole, 20, **one)
            ]
            known[name] = Recipe(("start", "order", "late", "idle"), each)
    return others | known
