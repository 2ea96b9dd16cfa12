"""Replaces a user's file in one step, and keeps what it held."""

import contextlib
import os
import shutil
from pathlib import Path

from kachaka_isaac_sim.errors import InputError


def save_with_backup(path: Path, data: bytes) -> Path | None:
    """Returns where the old file now is, if there was one. A link is followed, and stays a link."""
    target, backup = path.resolve(), None
    partial = target.with_name(f".{target.name}.{os.getpid()}.part")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"{path}: it is read-only")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, partial)
            backup = _back_up(target)
        partial.replace(target)
    except OSError as error:
        with contextlib.suppress(OSError):
            partial.unlink()
        raise InputError(f"{path}: cannot write it ({error.strerror})") from None
    return backup


def _back_up(path: Path) -> Path:
    folder = path.with_name(f"{path.name}.backups")
    folder.mkdir(exist_ok=True)
    last = max((int(each.stem) for each in folder.iterdir() if each.stem.isdecimal()), default=0)
    return Path(shutil.copy2(path, folder / f"{last + 1}{path.suffix}"))
