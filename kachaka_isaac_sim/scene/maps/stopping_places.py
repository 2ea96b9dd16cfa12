"""Finds where parked robots cut a site's stopping places off from each other.

The places are well-connected if any two are joined by a way that passes no third one. A moving
robot is taken as a disc as wide as it is. Around each place lies a halo, which the centre of that
disc cannot enter while a robot is parked there. The halos divide the floor into regions, and all
questions are then asked of the small graph of those regions.
"""

import collections
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy
import shapely
from numpy.typing import NDArray

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Pose, Rect
from kachaka_isaac_sim.scene.maps.editing import cells_near
from kachaka_isaac_sim.scene.maps.occupancy import Cell, OccupancyMap
from kachaka_isaac_sim.scene.models.bodies import robot_outline, shelf_outline

_FINEST_CELL = 0.05  # m, roughly
_MOST_CELLS = 300_000  # a larger floor gets larger cells
_MOST_CUTS = 5  # that are explained, which bounds the work too

_Places = frozenset[int]  # indices into the stopping places


class StoppingPlace(NamedTuple):
    id: str
    pose: Pose
    is_shelf_home: bool = False


class Cut(NamedTuple):
    parked: tuple[str, ...]  # the ids of places that close a way when all of them are taken
    cut_off: tuple[str, ...]
    towing: bool  # only a robot with a shelf finds no way


class Cuts(NamedTuple):
    explained: list[Cut]
    more: int  # places that are cut off, besides those that `explained` names

    def __str__(self) -> str:
        clauses = [
            f"{'robots' if len(cut.parked) > 1 else 'a robot'} parked at {_listed(cut.parked)}"
            f" {'together leave' if len(cut.parked) > 1 else 'leaves'} no way"
            f"{' with a shelf' * cut.towing} to {_listed(cut.cut_off)}"
            for cut in self.explained
        ]
        if self.more:
            clauses.append(
                f"{self.more} more {'places are' if self.more > 1 else 'place is'} cut off"
            )
        return "; ".join(clauses)


def find_cuts(
    floor_plan: OccupancyMap, places: Sequence[StoppingPlace], config: Config, has_shelves: bool
) -> Cuts:
    """A place that cannot be reached even on the empty floor is blamed on nobody."""
    grid = _coarse(floor_plan)
    room = scipy.ndimage.distance_transform_edt(grid.cells == Cell.FREE) * grid.resolution
    robot, shelf = robot_outline(config.body), shelf_outline(config.shelf)
    outlines = [shelf if each.is_shelf_home else robot for each in places]
    explained: list[Cut] = []
    cut_off: set[int] = set()
    named: set[int] = set()
    for towing in (False, True)[: 1 + has_shelves]:
        width = max(config.body.width, config.shelf.width * towing)
        # Half a cell is given away, so that the grid closes no way that is truly open.
        radius = width / 2 + config.navigation.margin - grid.resolution / 2
        regions = _Regions(grid, room > max(radius, 0.0), radius, places, outlines)
        stranded = [place for place in regions.stranded() if place not in cut_off]
        cut_off.update(stranded)
        causes = regions.causes(stranded)
        while len(explained) < _MOST_CUTS and (cause := next(causes, None)):
            parked, lost = (tuple(places[each].id for each in sorted(group)) for group in cause)
            explained.append(Cut(parked, lost, towing))
            named |= cause[1]
    return Cuts(explained, len(cut_off - named))


class _Regions:
    """Each region is connected, and lies in the same halos all over. An open one lies in none."""

    def __init__(
        self,
        grid: OccupancyMap,
        passable: NDArray[np.bool_],
        radius: float,
        places: Sequence[StoppingPlace],
        outlines: Sequence[Rect],
    ) -> None:
        kinds, halos_of_kind = _overlaid_halos(grid, radius, places, outlines)
        labels, count = _label_alike(passable, kinds)
        kind_of, floor_of = np.zeros((2, count + 1), int)
        kind_of[labels], floor_of[labels] = kinds, scipy.ndimage.label(passable)[0]
        self._halos = [halos_of_kind[kind] for kind in kind_of.tolist()]
        self._floor = floor_of.tolist()  # the same for regions that the empty floor joins
        self._area = np.bincount(labels.ravel()).tolist()
        self._open = {region for region in range(1, count + 1) if not self._halos[region]}
        self._neighbours = _neighbours(labels, count)
        # A robot that is parked at a place stands in the way of none that share its spot.
        self._sharing = _sharing_a_spot(places, outlines, radius)
        self._starts: list[set[int]] = []
        for place, outline in zip(places, outlines, strict=True):
            window, inside = cells_near(grid, place.pose, outline, grid.resolution / 2)
            self._starts.append(set(labels[window][inside].tolist()) - {0})
        self._within: list[set[int]] = [set() for _ in places]
        for region in range(1, count + 1):
            for index in self._halos[region]:
                self._within[index].add(region)
        self._reach = [self._reach_among_parked(index) for index in range(len(places))]
        self._hubs = self._find_hubs()

    def stranded(self) -> Iterator[int]:
        """The places that are cut off from the rest while all the others are taken."""
        for place, hub in self._hubs.items():
            if hub not in self._reach[place] and any(
                self._reach[place].isdisjoint(self._reach[other])
                for other, its_hub in self._hubs.items()
                if its_hub == hub and other not in self._sharing[place]
            ):
                yield place

    def causes(self, stranded: Sequence[int]) -> Iterator[tuple[_Places, _Places]]:
        """Places of which each is needed to close a way, and those of `stranded` behind them."""
        found: list[tuple[_Places, _Places]] = []
        for place in stranded:
            reach = self._reach[place]
            rim = self._starts[place].union(*(self._neighbours[region] for region in reach))
            around = frozenset().union(*(self._halos[each] for each in rim)) - self._sharing[place]
            if any(place in lost and parked <= around for parked, lost in found):
                continue
            parked = self._fewest(place, around)
            if any(parked == earlier for earlier, _ in found):
                continue
            hub = self._hubs[place]
            joined = set(self._walk([hub], parked))
            lost = frozenset(
                other
                for other in stranded
                if self._hubs[other] == hub
                and parked.isdisjoint(self._sharing[other])
                and joined.isdisjoint(self._starts[other])
            )
            found.append((parked, lost))
            yield parked, lost

    def _fewest(self, place: int, around: _Places) -> _Places:
        def cuts(parked: _Places) -> bool:
            return self._hubs[place] not in self._walk(self._starts[place], parked)

        if alone := next(filter(cuts, (frozenset([each]) for each in sorted(around))), None):
            return alone
        for each in sorted(around):
            if cuts(around - {each}):
                around -= {each}
        return around

    def _walk(self, starts: Iterable[int], parked: _Places) -> Iterator[int]:
        def free(regions: Iterable[int]) -> Iterator[int]:
            return (region for region in regions if parked.isdisjoint(self._halos[region]))

        return _breadth_first(free(starts), lambda region: free(self._neighbours[region]))

    def _reach_among_parked(self, place: int) -> set[int]:
        sharing = self._sharing[place]
        own = {r for each in sharing for r in self._within[each] if self._halos[r] <= sharing}

        def free(regions: set[int]) -> set[int]:
            return (regions & own) | (regions & self._open)

        def onward(region: int) -> set[int]:
            beside = self._neighbours[region]  # an open region may have thousands, none open
            return beside & own if region in self._open else free(beside)

        return set(_breadth_first(free(self._starts[place]), onward))

    def _find_hubs(self) -> dict[int, int]:
        """For each place on some floor, the open region there that the most places reach."""
        visits = collections.Counter(r for reach in self._reach for r in reach & self._open)
        ranked = sorted(visits, key=lambda region: (visits[region], self._area[region]))
        hub_of_floor = {self._floor[region]: region for region in ranked}
        hubs = {}
        for place, starts in enumerate(self._starts):
            if floors := {self._floor[region] for region in starts} & hub_of_floor.keys():
                hubs[place] = max((hub_of_floor[floor] for floor in floors), key=visits.__getitem__)
        return hubs


def _coarse(plan: OccupancyMap) -> OccupancyMap:
    """The part that has floor, with a wall all round. A cell is free only if all of it is."""
    free = plan.cells == Cell.FREE
    rows, columns = (np.flatnonzero(free.any(axis=axis)).tolist() or [0] for axis in (1, 0))
    free = free[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    finest = max(1, round(_FINEST_CELL / plan.resolution))
    stride = max(finest, math.ceil(math.sqrt(free.size / _MOST_CELLS)))
    free = np.pad(free, [(stride, stride + -count % stride) for count in free.shape])
    for _ in range(2):  # one axis at a time is several times faster than both at once
        free = np.ascontiguousarray(free.reshape(-1, stride, free.shape[1]).all(axis=1).T)
    x, y = (plan.origin + (np.array((columns[0], rows[0])) - stride) * plan.resolution).tolist()
    cells = np.where(free, Cell.FREE, Cell.WALL).astype(np.uint8)
    return OccupancyMap(plan.name, cells, stride * plan.resolution, (x, y))


def _overlaid_halos(
    grid: OccupancyMap, radius: float, places: Sequence[StoppingPlace], outlines: Sequence[Rect]
) -> tuple[NDArray[np.int32], list[_Places]]:
    """A number for each cell, and for each number the halos that such a cell lies in."""
    kinds, halos = np.zeros(grid.cells.shape, np.int32), [_Places()]
    for index, (place, outline) in enumerate(zip(places, outlines, strict=True)):
        window, near = cells_near(grid, place.pose, outline, radius)
        before, which = np.unique(kinds[window][near], return_inverse=True)
        kinds[window][near] = len(halos) + which
        halos += [halos[kind] | {index} for kind in before.tolist()]
    return kinds, halos


def _label_alike(
    passable: NDArray[np.bool_], kinds: NDArray[np.int32]
) -> tuple[NDArray[np.int32], int]:
    """Connected cells of one kind. They are labelled on a grid with a link between each two."""
    linked = np.zeros([2 * count - 1 for count in passable.shape], bool)
    linked[::2, ::2] = passable
    linked[1::2, ::2] = passable[1:] & passable[:-1] & (kinds[1:] == kinds[:-1])
    linked[::2, 1::2] = passable[:, 1:] & passable[:, :-1] & (kinds[:, 1:] == kinds[:, :-1])
    labels, count = scipy.ndimage.label(linked)
    return np.ascontiguousarray(labels[::2, ::2]), count


def _neighbours(labels: NDArray[np.int32], count: int) -> list[set[int]]:
    neighbours: list[set[int]] = [set() for _ in range(count + 1)]
    for ones, others in ((labels[1:], labels[:-1]), (labels[:, 1:], labels[:, :-1])):
        meet = (ones != others) & (ones > 0) & (others > 0)
        for one, other in zip(ones[meet].tolist(), others[meet].tolist(), strict=True):
            neighbours[one].add(other)
            neighbours[other].add(one)
    return neighbours


def _sharing_a_spot(
    places: Sequence[StoppingPlace], outlines: Sequence[Rect], radius: float
) -> list[_Places]:
    """For each place, itself and those where a parked robot would leave no room to stand at it."""
    pairs = zip(places, outlines, strict=True)
    shapes = [shapely.Polygon(place.pose.points_to_parent(each.corners())) for place, each in pairs]
    tree = shapely.STRtree(shapes)
    return [
        frozenset(tree.query(shape, "intersects").tolist()).union(
            tree.query(shapely.Point(place.pose[:2]), "dwithin", radius).tolist()
        )
        for place, shape in zip(places, shapes, strict=True)
    ]


def _breadth_first(starts: Iterable[int], onward: Callable[[int], Iterable[int]]) -> Iterator[int]:
    queue = collections.deque(starts)
    seen = set(queue)
    while queue:
        yield (region := queue.popleft())
        new = set(onward(region)) - seen
        seen |= new
        queue += new


def _listed(ids: Sequence[str]) -> str:
    shown = [*ids[:_MOST_CUTS], f"{len(ids) - _MOST_CUTS} more"] if len(ids) > _MOST_CUTS else ids
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else shown[0]
