"""Holds a workload against its world, and reads a site's own orders from a CSV file."""

import csv
import datetime
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

from kachaka_isaac_sim.config.values import require
from kachaka_isaac_sim.config.yaml_file import read_text
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.scene.files.document import Document
from kachaka_isaac_sim.scene.site import Location, LocationType, Shelf, Site
from kachaka_isaac_sim.testing.study.orders import (
    HOUR,
    LONGEST_DWELL,
    MOST_HOURS,
    MOST_ORDERS,
    Order,
    Workload,
    WorkloadKeys,
)

TimeForm = Literal["seconds", "a time of day", "a date and a time", "a time with a zone"]

_MAX_BYTES = 20_000_000
_COLUMNS = ("time", "shelf", "to")
_HEADER_WITHIN = 20  # lines
_NUMBER = re.compile(r"\+?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?")
_DAY_NUMBER = re.compile(r"[45]\d{4}\.\d{4,}")
_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([AaPp][Mm])?")
_DATED = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)[ T]+(.+?) ?(Z|[+-]\d\d:?\d\d)?")
_TIME_RULE = "write seconds, 08:30:00, or a date with its year first as in 2027-04-01 08:30"
_FINISHING = 0.25 * HOUR  # after a file's last order, unless `hours` says otherwise


def read_workload(document: Document, keys: WorkloadKeys, site: Site) -> Workload:
    """Raises InputError."""
    known, streams = _known(site), []
    for index, stream in enumerate(keys.orders):
        ids: dict[str, tuple[str, ...]] = {}
        for key, column in (("shelves", "shelf"), ("to", "to")):
            try:
                ids[key] = tuple(_id_of(name, column, known) for name in getattr(stream, key))
            except ValueError as error:
                raise document.complaint(("workload", "orders", index, key), str(error)) from None
        streams.append(stream.model_copy(update=ids))
    listed = read_orders(document.beside(keys.file), site) if keys.file else []
    last = max((order.time for order in listed), default=0.0)
    seconds = keys.hours * HOUR if keys.hours else last + _FINISHING
    if last >= seconds:
        problem = f"the file's last order comes after {last / HOUR:.2f} hours; raise it, or omit it"
        raise document.complaint(("workload", "hours"), problem)
    return Workload(seconds, tuple(streams), tuple(listed), keys.target_wait)


def read_orders(path: Path, site: Site) -> list[Order]:
    """With times of day or dates, the shift begins at the first order. Raises InputError."""
    orders, known, first = list[Order](), _known(site), None
    for line, row in _rows(path):
        try:
            time, form = _time(row["time"])
            first = first or form
            require(form == first, f"the time is {form}, but that of the first order is {first}")
            is_next_day = form == "a time of day" and orders and orders[-1].time - time > 12 * HOUR
            require(not is_next_day, "the time seems to be on the next day; write the dates too")
            shelf, to = (_id_of(row[column], column, known) for column in _COLUMNS[1:])
            require(len(orders) < MOST_ORDERS, f"the limit is {MOST_ORDERS} orders")
            orders.append(Order(time, shelf, to, _dwell(row.get("dwell", ""))))
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    if not orders:
        raise InputError(f"{path}: it has no orders under its header")
    start = 0.0 if first == "seconds" else min(order.time for order in orders)
    if (hours := (max(order.time for order in orders) - start) / HOUR) > MOST_HOURS:
        raise InputError(f"{path}: its orders span {hours:.0f} hours; the limit is {MOST_HOURS}")
    return [order._replace(time=order.time - start) for order in orders]


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Those under the header, with their lines. The header shows what parts the cells."""
    lines = io.StringIO(read_text(path, _MAX_BYTES), newline=None).readlines()
    try:
        start, delimiter, header = next(_headers(lines))
        reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
        for cells in ([cell.strip() for cell in row] for row in reader):
            line = start + reader.line_num
            if any(cells[len(header) :]):
                raise InputError(f"{path}, line {line}: it has more cells than the header")
            if any(cells) and [*map(_key, cells)] != header:
                yield line, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
    except StopIteration:
        problem = "no line names the columns time, shelf and to, each once"
        raise InputError(f"{path}: {problem}") from None
    except csv.Error as error:
        raise InputError(f"{path}: it is not valid CSV ({error}); check its quotes") from None


def _headers(lines: Sequence[str]) -> Iterator[tuple[int, str, list[str]]]:
    for number, line in enumerate(lines[:_HEADER_WITHIN], 1):
        for delimiter in ",;\t|":
            names = [
                *map(_key, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
            ]
            if all(names.count(name) == 1 for name in _COLUMNS) and names.count("dwell") <= 1:
                yield number, delimiter, names


def _key(cell: str) -> str:
    """A column's name, less a unit in brackets."""
    return re.sub(r"\s*[(\[]s(ec(onds)?)?[)\]]$", "", _plain(cell).lower())


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()


def _time(cell: str) -> tuple[float, TimeForm]:
    text = _plain(cell)
    if _NUMBER.fullmatch(text):
        require(
            not _DAY_NUMBER.fullmatch(text), f"{text} may be a spreadsheet's date; {_TIME_RULE}"
        )
        return float(text), "seconds"
    dated = _DATED.fullmatch(text)
    if not (clock := _CLOCK.fullmatch(dated[4] if dated else text)):
        raise ValueError(f"the time {cell[:40]!r} cannot be read; {_TIME_RULE}")
    hour, half = int(clock[1]), (clock[4] or "").lower()
    hour = hour % 12 + 12 * (half == "pm") if half else hour
    seconds = hour * HOUR + int(clock[2]) * 60 + float(clock[3] or 0)
    if not dated:
        return seconds, "a time of day"
    try:
        day = datetime.datetime.strptime(
            f"{'-'.join(dated.group(1, 2, 3))}{dated[5] or 'Z'}", "%Y-%m-%d%z"
        )
    except ValueError:
        raise ValueError(f"there is no such day as in {cell[:40]!r}") from None
    return day.timestamp() + seconds, "a time with a zone" if dated[5] else "a date and a time"


def _dwell(cell: str) -> float:
    text = _plain(cell) or "0"
    is_sound = bool(_NUMBER.fullmatch(text)) and float(text) <= LONGEST_DWELL
    require(is_sound, f"dwell should be 0 to {LONGEST_DWELL:g} s, as in 30.5, not {cell[:40]!r}")
    return float(text)


def _known(site: Site) -> dict[str, Sequence[Shelf | Location]]:
    """What an order may name in each column: those on the first robot's level."""
    shelves = [shelf for shelf in site.shelves if not shelf.is_elsewhere]
    return {"shelf": shelves, "to": [x for x in site.locations if x.type is LocationType.PLAIN]}


def _id_of(name: str, column: str, known: Mapping[str, Sequence[Shelf | Location]]) -> str:
    """Of the one with that id, or else with that name."""
    things, text = known[column], _plain(name)
    ids = [each.id for each in things if _plain(each.id) == text]
    ids = ids or [each.id for each in things if _plain(each.name) == text]
    kind, plural = ("shelf", "shelves") if column == "shelf" else ("place", "places")
    listed = ", ".join(each.id for each in things[:30]) or "none"
    require(bool(ids), f"there is no {kind} {name[:40]!r}; the {plural} are {listed}")
    require(len(ids) == 1, f"{' and '.join(ids)} are both named {name[:40]!r}; use an id")
    return ids[0]
