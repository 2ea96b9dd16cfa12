"""Lays a user's file and `--set` options over the shipped settings."""

import difflib
import functools
import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from kachaka_isaac_sim.config.messages import broken_rule, dotted
from kachaka_isaac_sim.config.profiles import PROFILES
from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.config.sensors import CameraConfig
from kachaka_isaac_sim.config.yaml_file import lookalike_in, parse_yaml, read_yaml
from kachaka_isaac_sim.errors import InputError

Keys = tuple[str, ...]

_log = logging.getLogger(__name__)

_CLIENT_LIMIT = 4 * 2**20 - 200  # bytes of gRPC's largest message, less the header


class _Overlay(NamedTuple):
    source: str
    values: Any


def load_config(
    file: Path | None = None, settings: Iterable[str] = (), profile: str = "spec"
) -> Config:
    """The shipped settings, changed in turn by the profile, the file and each `KEY=VALUE`."""
    usual = _shipped("robot.yaml")
    for name in PROFILES[1 : PROFILES.index(profile) + 1]:
        usual = _merged(usual, _Overlay(name, _shipped(f"profiles/{name}.yaml")), (), {})
    overlays = [_Overlay(str(file), read_yaml(file))] if file else []
    values, sources = usual, dict[Keys, str]()
    for overlay in (*overlays, *map(_parse_setting, settings)):
        values = _merged(values, overlay, (), sources)
    try:
        config = Config.model_validate(values)
    except ValidationError as error:
        raise InputError(_explain(error.errors()[0], sources)) from None
    cameras = {
        name: _fitted(config, name, CameraConfig(**usual["cameras"][name]), sources)
        for name in ("front", "back", "tof")
    }
    return config.model_copy(update={"cameras": config.cameras.model_copy(update=cameras)})


def _fitted(
    config: Config, name: str, usual: CameraConfig, sources: Mapping[Keys, str]
) -> CameraConfig:
    """A camera of another size keeps its field of view and its middle, unless they are given."""
    camera: CameraConfig = getattr(config.cameras, name)
    width, height = camera.size
    if camera.size == usual.size:
        return camera
    if width * height * (2 if name == "tof" else 3) > _CLIENT_LIMIT:
        _log.warning(
            "warning: a raw picture of cameras.%s, at %d × %d, is over the 4 MB that the official"
            " client accepts; read the compressed one",
            *(name, width, height),
        )
    across, down, changes = width / usual.size[0], height / usual.size[1], {}
    if camera.centre == usual.centre:
        x, y = usual.centre
        changes["centre"] = (x + 0.5) * across - 0.5, (y + 0.5) * down - 0.5
    if ("cameras", name, "focal") not in sources:
        changes["focal"] = usual.focal[0] * across, usual.focal[1] * across
    return camera.model_copy(update=changes)


def restore_config(values: Any, source: str) -> Config:
    """From all the values of a config, perhaps of an earlier release: later keys get defaults."""
    return Config.model_validate(_merged(_shipped("robot.yaml"), _Overlay(source, values), (), {}))


def shipped_path(name: str) -> Path:
    """A file of `config/`, which lies inside the package in a wheel and beside it in a clone."""
    here = Path(__file__).parent
    return (here / "shipped" if (here / "shipped").is_dir() else here.parents[1] / "config") / name


@functools.cache
def _shipped(name: str) -> Any:
    return read_yaml(shipped_path(name))


def _parse_setting(setting: str) -> _Overlay:
    key, equals, text = setting.partition("=")
    if not equals or not key.strip():
        raise InputError(f"--set {setting!r}: write KEY=VALUE, such as front_stop.margin=0.05")
    values = parse_yaml(text, f"--set {key}")
    for name in reversed(key.strip().split(".")):
        values = {name: values}
    return _Overlay("--set", values)


def _merged(
    base: Mapping[str, Any], overlay: _Overlay, parents: Keys, sources: dict[Keys, str]
) -> dict[str, Any]:
    """A changed copy of `base`. Notes in `sources` who changed each key."""
    source, changes = overlay
    merged = dict(base)
    if changes is None:  # an empty file, or a section whose keys are all commented out
        return merged
    if not isinstance(changes, Mapping):
        subject = ".".join(parents) or "the top level"
        odd = lookalike_in(changes) if isinstance(changes, str) else ""
        keys = f"but it has {odd}" if odd else f"such as {', '.join(base)}"
        raise InputError(f"{source}: {subject} should hold keys, {keys}")
    for key, value in changes.items():
        if key not in base:
            raise InputError(f"{source}: {_unknown_key(str(key), parents, base)}")
        if isinstance(base[key], Mapping) and base[key]:
            merged[key] = _merged(base[key], _Overlay(source, value), (*parents, key), sources)
        else:
            merged[key] = value
            sources[*parents, key] = source
    return merged


def _unknown_key(key: str, parents: Keys, valid: Iterable[str]) -> str:
    unknown = f"unknown key {'.'.join((*parents, key))!r}"
    if odd := lookalike_in(key):
        return f"{unknown}, which has {odd}"
    if "." in key:
        return f"{unknown}; in a file, nest the parts of a dotted key under each other"
    if close := difflib.get_close_matches(key.lower(), valid, n=1):
        return f"{unknown}; did you mean {'.'.join((*parents, close[0]))!r}?"
    return f"{unknown}; the keys there are {', '.join(valid)}"


def _explain(error: ErrorDetails, sources: Mapping[Keys, str]) -> str:
    place = error["loc"]
    related = [
        source for keys, source in sources.items() if keys[: len(place)] == place[: len(keys)]
    ]
    sourced = " and ".join(dict.fromkeys(related))
    return ": ".join(filter(None, (sourced, dotted(place), broken_rule(error))))
