"""A run's picture on a page, with the names of its places, a mark on the failure and a legend."""

import base64
import math
import typing
from collections.abc import Iterator, Mapping
from html import escape

import shapely
from rich.cells import cell_len

from kachaka_isaac_sim.testing.picture import Label, LabelKind, Plan

_WIDTH, _TALLEST = 560, 640  # px on the page
_LETTER, _LINE = 6.3, 14  # px
_GAPS = {"spot": 19, "robot": 11, "thing": 11, "location": 5}  # px from the point to its label
_LONGEST = 30  # characters
_MOST_LABELS = 300
_WIDEST_DISC = 30  # px

Stood = Mapping[tuple[float, float], float]


def map_figure(picture: bytes, plan: Plan, stood: Stood | None = None) -> str:
    """`stood` has the seconds for which robots stood at each place."""
    scale = min(_WIDTH / plan.size[0], _TALLEST / plan.size[1])
    width, height = (side * scale for side in plan.size)
    source = f"data:image/png;base64,{base64.b64encode(picture).decode()}"
    spots = [label for label in plan.labels if label.kind == "spot"]
    rings = (f'<span class="ring" style="left: {s.x:.2%}; top: {s.y:.2%}"></span>' for s in spots)
    keys = [
        f'<i style="background: {fill}"></i>{escape(name)}' for name, fill in plan.legend.items()
    ]
    keys += ['<i class="ring"></i>the failure'] * bool(spots)
    if stood is not None:
        total = f"robots waited on their way: {sum(stood.values()):.0f} s in all"
        keys.insert(0, f'<i style="background: #e01b2480; border-radius: 50%"></i>{total}')
    return (
        f'<figure><div class="map" translate="no" style="max-width: {width:.0f}px">'
        f'<img alt="The run from above" src="{source}">'
        f"{''.join((*_discs(plan, stood or {}), *rings, *_labels(plan, width, height)))}</div>"
        f"<figcaption>{escape(f'The level {plan.level}, as' if plan.level else 'As')} it stood"
        f" at {plan.time:.1f} s. The map is {plan.width:.1f} m wide.<br>"
        f"{' '.join(f'<span>{key}</span>' for key in keys)}</figcaption></figure>"
    )


def _discs(plan: Plan, stood: Stood) -> Iterator[str]:
    """The area of each grows with the time."""
    (x_min, y_min, x_max, y_max), longest = plan.area, max(stood.values(), default=0.0)
    for (x, y), seconds in sorted(stood.items(), key=lambda pair: -pair[1])[:_MOST_LABELS]:
        size = max(_WIDEST_DISC * math.sqrt(seconds / longest), 4)
        at = f"left: {(x - x_min) / (x_max - x_min):.2%}; top: {(y_max - y) / (y_max - y_min):.2%}"
        style = f"{at}; width: {size:.0f}px; height: {size:.0f}px"
        yield f'<span class="stood" title="{seconds:.0f} s" style="{style}"></span>'


def _labels(plan: Plan, width: float, height: float) -> Iterator[str]:
    """Each takes the first free side of its point. One that finds none is left out."""
    focus = plan.labels[0]

    def importance(label: Label) -> tuple[int, float]:
        distance = abs(complex(label.x - focus.x, label.y - focus.y))
        return typing.get_args(LabelKind).index(label.kind), distance

    frame, taken = shapely.box(0, 0, width, height), list[shapely.Polygon]()
    for label in sorted(plan.labels, key=importance)[:_MOST_LABELS]:
        text = label.text if len(label.text) <= _LONGEST else f"{label.text[: _LONGEST - 1]}…"
        x, y, length = label.x * width, label.y * height, cell_len(text) * _LETTER + 4
        for right, down in _sides(_GAPS[label.kind], length) if text else ():
            box = shapely.box(x + right, y + down, x + right + length, y + down + _LINE)
            if frame.covers(box) and not shapely.intersects(taken, box).any():
                taken.append(box)
                at = f"left: {label.x:.2%}; top: {label.y:.2%}; margin: {down:.0f}px {right:.0f}px"
                yield f'<span class="{label.kind}" style="{at}">{escape(text)}</span>'
                break


def _sides(gap: float, length: float) -> Iterator[tuple[float, float]]:
    """From the point to the label's top left corner: below, above, right, left, then further."""
    for away in (gap, gap + _LINE + 8):
        yield from ((-length / 2, away), (-length / 2, -away - _LINE))
        yield from ((away, -_LINE / 2), (-away - length, -_LINE / 2))
        yield from ((0, away), (-length, away))
