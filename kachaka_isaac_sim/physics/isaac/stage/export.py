"""Writes the stage for a user to keep."""

import shutil
import tempfile
from pathlib import Path

from pxr import UsdUtils

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.physics.isaac.stage.builder import texture_folder, write_stage
from kachaka_isaac_sim.physics.isaac.stage.scene import files_of
from kachaka_isaac_sim.scene.world import World


def export_stage(file: Path, world: World, config: Config) -> None:
    """A file that is there already stays whole until the new one is complete."""
    if world.scene and file.resolve() in files_of(world.scene):
        raise InputError(f"{file}: the scene is made of that file; export under another name")
    try:
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".kachaka-") as folder:
            draft = Path(folder) / file.name
            if file.suffix == ".usdz":
                layer = draft.with_suffix(".usdc")
                write_stage(layer, world, config)
                if not UsdUtils.CreateNewUsdzPackage(str(layer), str(draft)):
                    raise InputError(f"{file}: USD could not pack it; export a .usd instead")
            else:
                write_stage(draft, world, config)
                if texture_folder(draft).is_dir():
                    shutil.copytree(texture_folder(draft), texture_folder(file), dirs_exist_ok=True)
            draft.replace(file)
    except OSError as error:
        raise InputError(f"{file}: cannot write it ({error.strerror}); check the path") from None
