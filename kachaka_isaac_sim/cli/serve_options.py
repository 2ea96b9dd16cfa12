"""What `kachaka-sim serve` was asked for."""

from dataclasses import dataclass
from pathlib import Path

from kachaka_isaac_sim.cli.world_choice import WorldChoice


@dataclass(frozen=True)
class ServeOptions(WorldChoice):
    engine: str
    host: str
    port: int
    realtime: str
    seed: int
    no_cameras: bool
    adaptive_clock: bool
    sweep_gate: bool
    log: Path | None
    headless: bool
    viewer_port: int
    ros: bool | None
    navigator: str
    data_dir: Path | None
