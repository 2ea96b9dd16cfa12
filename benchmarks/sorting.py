"""The sorting cell: a stream of parcels, or the example application at work.

Run: python -m benchmarks.sorting [--parcels 500] [--seed 0] [--engine physx] [--true-sizes]
     python -m benchmarks.sorting --minutes 60
"""

import argparse
import collections
import contextlib
import io
import resource
import runpy
import sys
import time
from pathlib import Path
from unittest import mock

import numpy as np

from kachaka_isaac_sim import Simulator
from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.scene.files.loading import load_world
from kachaka_isaac_sim.scene.models.parcels import parcel_corners
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.sorting.plan import EXITS, SIDES
from kachaka_isaac_sim.sim.setup import Setup
from kachaka_isaac_sim.systems.sorting.feeder import Feeder
from kachaka_isaac_sim.systems.sorting.tally import LOST, Tally, true_measurement

_EXAMPLE = Path(__file__).parents[1] / "examples" / "serve_sorting_cell.py"
_COLLECT_AT = 20  # parcels in an exit
_THROWN = 0.03  # m from the belt to a parcel's lowest corner
_DRAIN = 10.0  # s after the last parcel


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the sorting cell.")
    parser.add_argument("--parcels", type=int, default=500)
    parser.add_argument("--minutes", type=float, help="run the example for that long instead")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--engine", choices=("mujoco", "physx"), default="mujoco")
    parser.add_argument("--true-sizes", action="store_true")
    given = parser.parse_args()
    if given.minutes:
        _serve(given.minutes, given.seed, given.true_sizes)
    else:
        _sort(given.parcels, given.seed, given.engine, given.true_sizes)


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _sort(count: int, seed: int, engine: str, true_sizes: bool) -> None:
    config = load_config(settings=[f"sorting.true_sizes={true_sizes}"])
    world = load_world("sorting_cell", config, WorldOptions())
    simulation, cell = Setup(world, config, seed, engine).start(), world.cell
    assert cell
    tally, clock = simulation.system(Tally), simulation.clock
    table, errors, thrown = collections.Counter[tuple[str, str]](), [], set()
    simulation.apply(Feeder.start_feeder(count))
    started, cpu, ends = time.perf_counter(), time.process_time(), np.inf
    with contextlib.closing(simulation.engine):
        while clock.time < ends:
            on_line, fed = list(tally.on_line), tally.fed
            simulation.advance()
            for parcel in map(simulation.world.body, on_line):
                corners = parcel_corners(parcel, simulation.engine.placement(parcel.name))
                if corners[:, 2].min() > cell.infeed_top + _THROWN:
                    thrown.add(parcel.name)
                if record := tally.sorted.get(parcel.name):
                    table[record.true_class, record.exit] += 1
                    measured = record.measurement.size if record.measurement else [np.inf]
                    errors.append(abs(max(measured) - max(true_measurement(parcel).size)))
            for name in (name for name in EXITS if len(tally.held[name]) >= _COLLECT_AT):
                simulation.apply(Feeder.collect_parcels(name))
            if fed < tally.fed and tally.fed % 100 == 0:
                print(f"{tally.fed} fed: {_peak_megabytes():.0f} MB at most", flush=True)
            if fed < tally.fed == count:
                ends = clock.time + _DRAIN
    wall, cpu = time.perf_counter() - started, time.process_time() - cpu
    for kind in "BCD":
        print(kind, {way: table[kind, way] for way in (*EXITS, LOST)})
    print(f"right: {tally.right} of {count}; thrown: {len(thrown)}; stuck: {len(tally.on_line)}")
    median, most, worst = 1000 * np.percentile(errors, (50, 95, 100), method="higher")
    print(f"longest edge: {median:.1f} mm off, {most:.1f} for 95 %, and {worst:.1f} at worst")
    print(f"{clock.time:.0f} simulated s in {wall:.0f} s, and {cpu:.0f} s of CPU")


def _is_settled(lane: dict[str, object]) -> bool:
    return not lane["loading"] and bool(lane["shelf_full"] or not lane["waiting"])


def _serve(minutes: float, seed: int, true_sizes: bool) -> None:
    """Every parcel that has left a lane must have been delivered, or be on a shelf at a lane."""
    settings = {"sorting.true_sizes": true_sizes, "cameras.enabled": False}
    with Simulator("sorting_cell", seed=seed, settings=settings, realtime="lockstep") as sim:
        words, output = ["example", sim.address, str(minutes)], io.StringIO()
        with mock.patch.object(sys, "argv", words), contextlib.redirect_stdout(output):
            runpy.run_path(str(_EXAMPLE), run_name="__main__")
        sim.wait_until(lambda: all(_is_settled(sim.state()["cell"][lane]) for lane in SIDES))
        state, trips = sim.state(), output.getvalue().splitlines()
        loading = sum(len(sim.collect_parcels(shelf)) for shelf in state["shelves"])
    cell, delivered = state["cell"], sum(trip.count("parcel_") for trip in trips)
    left = sum(cell["counts"][lane] - cell[lane]["waiting"] for lane in SIDES)
    print(
        f"{len(trips)} shelves brought {delivered} parcels; {loading} are on shelves at the lanes"
    )
    print(f"fallen: {left - delivered - loading}; collisions: {state['collisions']}")
    print(f"right: {cell['right']} of {cell['fed']}; {_peak_megabytes():.0f} MB at most")


if __name__ == "__main__":
    main()
