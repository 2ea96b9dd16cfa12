"""Films a shelf delivery in the viewer, for the README, and takes the manual's screenshot.

It needs the `dev` extra and chromium: .venv/bin/python scripts/make_animation.py
"""

import io
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, ViewportSize, sync_playwright

from kachaka_isaac_sim.config.loading import load_config
from kachaka_isaac_sim.firmware.commands.model import MoveShelf, Order
from kachaka_isaac_sim.frontends.viewer.server import viewing
from kachaka_isaac_sim.frontends.viewer.theme import PANEL_WIDTH
from kachaka_isaac_sim.physics.selection import create_engine
from kachaka_isaac_sim.scene.options import WorldOptions
from kachaka_isaac_sim.scene.room import build_room
from kachaka_isaac_sim.sim.controls import robot_api
from kachaka_isaac_sim.sim.runner import Pace, Runner
from kachaka_isaac_sim.sim.simulation import Simulation

IMAGES = Path(__file__).parents[1] / "docs" / "images"
WINDOW = ViewportSize(width=1360, height=720)
FILMED = (0, 0, WINDOW["width"] - PANEL_WIDTH - 4, WINDOW["height"])  # all but the controls
STEP = 0.3  # simulated seconds between frames
FRAME_TIME, LAST_FRAME_TIME = 100, 1500  # ms
STILL_AT = 0.72  # of the way through
LARGEST = 2_000_000  # bytes

# With no GPU, Mesa draws several times faster than Chromium's own software renderer.
SYSTEM_OPENGL = ["--enable-gpu", "--ignore-gpu-blocklist", "--use-angle=gl-egl"]
# Names are placed from the frame before, so they settle one frame late.
TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


@contextmanager
def held_room() -> Iterator[Runner]:
    """Time passes only when it is told to, so the film is the same on a slow machine."""
    config = load_config()
    engine = create_engine("mujoco", build_room(config, WorldOptions()), config)
    runner = Runner(Simulation(config, engine, seed=0), Pace.steady(0))

    def run() -> None:
        with closing(engine):
            runner.run()

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield runner
    finally:
        runner.stop()
        thread.join()


def film(runner: Runner, page: Page) -> list[Image.Image]:
    simulation = runner.simulation

    def step() -> None:
        for _ in range(simulation.clock.ticks_in(STEP)):
            simulation.advance()

    def shoot() -> Image.Image:
        page.get_by_text(f"{simulation.clock.time:.1f} s", exact=True).wait_for()
        page.evaluate(TWO_FRAMES)
        return Image.open(io.BytesIO(page.screenshot())).convert("RGB")

    page.locator("img[src^='blob:']").wait_for()
    shoot()  # the models load meanwhile
    runner.post(robot_api.start_command(Order(MoveShelf("S01", "L01")))).result()
    frames = []
    while simulation.robots[0].commands.running.value:
        runner.call(step).result()
        frames.append(shoot())
    return frames


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("chromium is not on PATH")
    with held_room() as runner, viewing(runner, 0) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=SYSTEM_OPENGL)
        page = browser.new_page(viewport=WINDOW)
        page.goto(f"{address}/?fixedDpr=1")
        page.add_style_tag(content=".mantine-Notification-root { display: none }")
        frames = film(runner, page)

    frames[round(STILL_AT * len(frames))].save(IMAGES / "viewer.jpg", quality=88)
    first, *rest = (frame.crop(FILMED) for frame in frames)
    path, durations = IMAGES / "delivery.webp", [FRAME_TIME] * len(rest) + [LAST_FRAME_TIME]
    first.save(path, save_all=True, append_images=rest, duration=durations, quality=58, kmax=0)
    print(f"{path.name}: {len(frames)} frames, {path.stat().st_size / 1e6:.2f} MB")
    if path.stat().st_size > LARGEST:
        sys.exit("that is too large for the README")


if __name__ == "__main__":
    main()
