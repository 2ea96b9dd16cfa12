"""The one file that the editor reads and writes."""

import hashlib
import json
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kachaka_isaac_sim.config.messages import Place
from kachaka_isaac_sim.config.yaml_file import MAX_BYTES, read_text
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.scene.files.document import Document
from kachaka_isaac_sim.scene.files.rewriting import rewrite
from kachaka_isaac_sim.scene.files.ros_map import is_ros_map
from kachaka_isaac_sim.scene.files.saving import save_with_backup

_NEW = "# Lengths are in metres, and angles in radians.\nversion: 1\n"
_FILE_KEYS = ("map", "site", "image", "picture")


class ConflictError(InputError):
    """The file is no longer the one that the page opened."""


class EntryError(InputError):
    def __init__(self, place: Place, problem: str) -> None:
        super().__init__(problem)
        self.place = place


class Draft(Document):
    """A layout that is not on disk. Its complaints keep their places, for the page to mark."""

    def complaint(self, place: Place, problem: str) -> InputError:
        return EntryError(self.whole_place(place), problem)


class LayoutFile:
    def __init__(self, path: Path, new_plan: str | None) -> None:
        """`new_plan` is a picture that the layout may come to name."""
        if path.suffix.lower() not in (".yaml", ".yml"):
            raise InputError(
                f"{path}: name a layout's .yaml file; a picture goes after --plan, as in"
                " kachaka-sim edit site.yaml --plan plan.png"
            )
        if not path.parent.is_dir():
            raise InputError(f"{path}: there is no folder {path.parent}")
        self.path, self._lock = path, threading.Lock()
        self._texts: dict[str, str] = {}  # by revision, of all that a page may have opened
        self._named_files = {new_plan}
        self.open()

    def open(self) -> tuple[Draft, str]:
        """As it is on disk now, and its revision."""
        with self._lock:
            text, revision = self._read()
            if self.path.exists():
                _require_layout(Document(self.path))
            self._texts[revision] = text
            draft = Draft(self.path, text)
            self._named_files.update(_files_named(draft.values))
            return draft, revision

    def text_with(self, values: dict[str, Any], revision: str) -> str:
        """What saving would write."""
        if revision not in self._texts:
            raise ConflictError("the editor has been restarted with another file; reload the page")
        for name in _files_named(values):
            self.require_named(name)
        text = rewrite(self._texts[revision], values)
        if len(text.encode()) > MAX_BYTES:
            raise InputError(f"the layout would be larger than {MAX_BYTES} bytes")
        return text

    def require_named(self, name: str) -> None:
        """The page has no say in which other files are read."""
        if name not in self._named_files:
            raise InputError(f"neither the layout's file nor the command line names {name}")

    def save(self, values: dict[str, Any], revision: str) -> tuple[str, Path | None]:
        """The new revision, and the backup of the old file if one was replaced."""
        text, backup = self.text_with(values, revision), None
        with self._lock:
            on_disk, now = self._read()
            if now != revision:
                raise ConflictError(f"{self.path.name} has changed on disk since it was opened")
            if text != on_disk or not self.path.exists():
                backup = save_with_backup(self.path, text.encode())
            self._texts[_revision_of(text)] = text
            return _revision_of(text), backup

    def _read(self) -> tuple[str, str]:
        if not os.path.lexists(self.path):
            return _NEW, ""
        text = read_text(self.path)
        return text, _revision_of(text)


def _revision_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _require_layout(document: Document) -> None:
    """It may have mistakes, which the page then shows."""
    if isinstance(document.values, dict) and is_ros_map(document):
        raise InputError(
            f"{document.path}: it is a ROS map; to draw over it, edit a layout that has the lines"
            f" 'version: 1' and 'map: {document.path.name}'"
        )
    if not isinstance(document.values, dict) or document.values.get("version") != 1:
        raise InputError(f"{document.path}: it is not a layout, which has the line 'version: 1'")
    try:
        json.dumps(document.values, allow_nan=False)
    except (TypeError, ValueError):
        raise InputError(
            f"{document.path}: it holds a date, .nan or .inf; put that in quotes, or correct it"
        ) from None


def _files_named(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (value[key] for key in _FILE_KEYS if isinstance(value.get(key), str))
        value = list(value.values())
    for each in value if isinstance(value, list) else ():
        yield from _files_named(each)
