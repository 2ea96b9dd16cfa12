"""What `kachaka-sim serve` was asked for."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ServeOptions:
    engine: str
    host: str
    port: int
    realtime: str
    seed: int
    world: str
    x: float
    y: float
    yaw: float
    drop: tuple[tuple[float, float, float, float], ...]
    shelf: tuple[tuple[float, float, float], ...]
    person: tuple[tuple[float, float, float], ...]
    no_people: bool
    no_cameras: bool
    ros: bool | None
    navigator: str
    dome_light: float | None
    data_dir: Path | None
    profile: str
    config: Path | None
    settings: tuple[str, ...]
