"""The imported maps, kept as bundles in a folder."""

import logging
import os
import tempfile
import threading
import uuid
from pathlib import Path

from kachaka_isaac_sim.errors import KachakaSimError, TooLargeError
from kachaka_isaac_sim.feeds import Feed
from kachaka_isaac_sim.storage.bundle import bundle_name, decode_bundle, encode_bundle
from kachaka_isaac_sim.world.site import Site

MAX_MAPS = 200

_log = logging.getLogger(__name__)


class MapStore:
    """For any thread. A file is named by an id made here, never by anything that a client sent."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._adding = folder, threading.Lock()
        self.names: Feed[dict[str, str]] = Feed(self._scan())  # by id, the oldest first

    def add(self, site: Site) -> str:
        """Returns the new id, once the map is safely on the disk."""
        map_id, data = str(uuid.uuid4()), encode_bundle(site)
        with self._adding:
            if len(self.names.value) >= MAX_MAPS:
                raise TooLargeError(f"{MAX_MAPS} maps are stored; delete some in {self._folder}")
            self._folder.mkdir(parents=True, exist_ok=True)
            _write_atomically(self._path(map_id), data)
            self.names.publish(self.names.value | {map_id: site.map.name})
        return map_id

    def load(self, map_id: str) -> Site | None:
        if map_id not in self.names.value:
            return None
        return decode_bundle(self._path(map_id).read_bytes(), map_id)

    def _path(self, map_id: str) -> Path:
        return self._folder / f"{map_id}.json"

    def _scan(self) -> dict[str, str]:
        found = []
        for path in self._folder.glob("*.json"):
            try:
                found.append((path.stat().st_mtime_ns, path.stem, bundle_name(path.read_bytes())))
            except (OSError, KachakaSimError) as error:
                _log.warning("warning: leaving out the stored map %s: %s", path, error)
        return {map_id: name for _, map_id, name in sorted(found)}


def _write_atomically(path: Path, data: bytes) -> None:
    descriptor, name = tempfile.mkstemp(dir=path.parent, suffix=".part")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
