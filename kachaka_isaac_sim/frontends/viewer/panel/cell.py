"""The sorting cell's counts, its latest parcels and the portal's pictures."""

from collections.abc import Sequence

import numpy as np
import viser
from PIL import Image

from kachaka_isaac_sim.frontends.viewer import theme
from kachaka_isaac_sim.frontends.viewer.panel.widgets import Row, note, table
from kachaka_isaac_sim.frontends.viewer.state import CellState
from kachaka_isaac_sim.scene.sorting.plan import EXITS, StereoView
from kachaka_isaac_sim.sorter.classes import EXIT_OF
from kachaka_isaac_sim.systems.sorting.tally import LOST, Record

_SHRINK = 2


class CellPanel:
    def __init__(self, gui: viser.GuiApi) -> None:
        self._folder = gui.add_folder("Sorting cell", visible=False)
        with self._folder:
            self.close_up = gui.add_checkbox("Close-up", False)
            self._counts = gui.add_html("")
            self._image = gui.add_image(np.zeros((1, 1, 3), np.uint8), format="jpeg", visible=False)
            self._caption = gui.add_html("")
            self._parcels = gui.add_html("")
        self._shown: CellState | None = None

    def show(self, cell: CellState | None) -> None:
        before, self._shown = self._shown, cell
        self._folder.visible = cell is not None
        if cell is None:
            return
        self._counts.content = counts_html(cell)
        if not before or cell.latest != before.latest:
            rows = table(_row(*each) for each in cell.latest)
            self._parcels.content = f'<div style="max-height:14em;overflow-y:auto">{rows}</div>'
        if not before or cell.pictures is not before.pictures:
            self._image.visible = bool(cell.pictures)
            pairs = ", ".join(view.pair.name for view in cell.pictures)
            self._caption.content = note(f"The stereo pairs: {pairs}") if pairs else ""
            if cell.pictures:
                self._image.image = mosaic(cell.pictures)


def counts_html(cell: CellState) -> str:
    status, lost = cell.summary["status"], cell.summary["counts"][LOST]
    rows = [
        Row("Line", status, None if status == "running" else theme.WARNING),
        Row("Sorted", f"{cell.summary['right']} right, of {cell.summary['fed']} fed"),
    ]
    for name in EXITS:
        way = cell.summary[name]
        text = f"{cell.summary['counts'][name]} came, {way['waiting']} waiting"
        if shelf := way.get("shelf"):
            text += f"\n{shelf} is {'full' if way['shelf_full'] else 'being loaded'}"
        rows.append(Row(name, text))
    return table(rows + [Row("Lost", str(lost), theme.BAD)] * bool(lost))


def _row(name: str, record: Record) -> Row:
    is_right = record.exit == EXIT_OF[record.true_class]
    return Row(name, f"{record.in_words()} → {record.exit}", None if is_right else theme.BAD)


def mosaic(views: Sequence[StereoView]) -> np.ndarray:
    """A row for each pair."""
    whole = Image.fromarray(np.block([[view.left, view.right] for view in views]))
    return np.asarray(whole.reduce(_SHRINK).convert("RGB"))
