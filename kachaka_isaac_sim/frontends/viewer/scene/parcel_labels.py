"""Shows the class over each parcel that the sorter has measured, until it leaves the main belt."""

import viser

from kachaka_isaac_sim.frontends.viewer.scene.nodes import WORLD
from kachaka_isaac_sim.frontends.viewer.state import SceneState

_ABOVE = 0.3  # m over a parcel's middle


class ParcelLabels:
    def __init__(self, scene: viser.SceneApi) -> None:
        self._scene, self._made = scene, 0
        self._labels: dict[str, viser.LabelHandle] = {}

    def show(self, state: SceneState, named: bool) -> None:
        on_line = state.cell.on_line if state.cell and named else {}
        wanted = {
            n: r.sorted_as for n, r in on_line.items() if r.sorted_as and n in state.placements
        }
        for name in self._labels.keys() - wanted.keys():
            self._labels.pop(name).remove()
        for name, text in wanted.items():
            if name not in self._labels:
                self._made += 1
                node = f"{WORLD}/classes/{self._made}"
                self._labels[name] = self._scene.add_label(node, text, anchor="bottom-center")
            x, y, z = state.placements[name].position
            self._labels[name].position = x, y, z + _ABOVE
