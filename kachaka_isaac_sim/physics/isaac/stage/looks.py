"""What is drawn: the parts, their materials and their labels."""

import collections
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from PIL import Image
from pxr import Gf, Sdf, Usd, UsdGeom, UsdSemantics, UsdShade, Vt

from kachaka_isaac_sim.physics.isaac.paths import LOOKS
from kachaka_isaac_sim.physics.isaac.stage.prims import define_mesh, define_part
from kachaka_isaac_sim.scene.body import Part
from kachaka_isaac_sim.scene.models.materials import identifier, material_named, texture_of
from kachaka_isaac_sim.scene.models.mesh import box_mesh

_ROUGHNESS = 0.7
_GAMMA = 2.2  # from the colours of a screen to linear ones
_TYPES = Sdf.ValueTypeNames


class Looks:
    def __init__(self, stage: Any, texture_folder: Path) -> None:
        """The folder must lie beside the stage's file."""
        self._stage, self._folder = stage, texture_folder
        self._materials: dict[tuple[str, bool], Any] = {}
        UsdGeom.Scope.Define(stage, LOOKS)

    def draw(self, path: str, parts: Iterable[Part], label: str) -> Any:
        look = UsdGeom.Xform.Define(self._stage, path).GetPrim()
        UsdSemantics.LabelsAPI.Apply(look, "class").CreateLabelsAttr([label])
        boxes = collections.defaultdict(list)
        for number, part in enumerate(part for part in parts if part.drawn):
            if part.shape == "box":
                boxes[part.material].append(part)
            else:
                self.draw_round(f"{path}/{part.material}_part_{number}", part)
        for material, group in boxes.items():
            mesh = box_mesh(group, material_named(material).tile)
            prim = define_mesh(self._stage, f"{path}/{identifier(material)}", mesh)
            UsdGeom.Mesh(prim).CreateNormalsAttr(Vt.Vec3fArray.FromNumpy(mesh.normals))
            UsdGeom.PrimvarsAPI(prim).CreatePrimvar("st", _TYPES.TexCoord2fArray, "vertex").Set(
                Vt.Vec2fArray.FromNumpy(mesh.texture_points)
            )
            self._bind(prim, material, textured=material_named(material).texture is not None)
        return look

    def draw_round(self, path: str, part: Part) -> None:
        self._bind(define_part(self._stage, path, part), part.material, textured=False)

    def _bind(self, prim: Any, name: str, textured: bool) -> None:
        if (name, textured) not in self._materials:
            self._materials[name, textured] = self._define_material(name, textured)
        UsdShade.MaterialBindingAPI.Apply(prim).Bind(self._materials[name, textured])

    def _define_material(self, name: str, textured: bool) -> Any:
        path = f"{LOOKS}/{identifier(name)}{'_textured' if textured else ''}"
        material = UsdShade.Material.Define(self._stage, path)
        surface = self._shader(f"{path}/surface", "UsdPreviewSurface")
        surface.CreateInput("roughness", _TYPES.Float).Set(_ROUGHNESS)
        colour = surface.CreateInput("diffuseColor", _TYPES.Color3f)
        colour.Set(
            Gf.Vec3f(*((channel / 255) ** _GAMMA for channel in material_named(name).colour))
        )
        if textured:
            colour.ConnectToSource(self._texture_output(path, name))
        material.CreateSurfaceOutput().ConnectToSource(
            surface.CreateOutput("surface", _TYPES.Token)
        )
        return material

    def _texture_output(self, path: str, name: str) -> Any:
        pixels, name = texture_of(name), identifier(name)
        assert pixels is not None
        self._folder.mkdir(exist_ok=True)
        Image.fromarray(pixels).save(self._folder / f"{name}.png", compress_level=1)
        reader = self._shader(f"{path}/place", "UsdPrimvarReader_float2")
        reader.CreateInput("varname", _TYPES.String).Set("st")
        texture = self._shader(f"{path}/texture", "UsdUVTexture")
        texture.CreateInput("file", _TYPES.Asset).Set(f"{os.curdir}/{self._folder.name}/{name}.png")
        texture.CreateInput("sourceColorSpace", _TYPES.Token).Set("sRGB")
        for axis in ("wrapS", "wrapT"):
            texture.CreateInput(axis, _TYPES.Token).Set("repeat")
        place = reader.CreateOutput("result", _TYPES.Float2)
        texture.CreateInput("st", _TYPES.Float2).ConnectToSource(place)
        return texture.CreateOutput("rgb", _TYPES.Float3)

    def _shader(self, path: str, kind: str) -> Any:
        shader = UsdShade.Shader.Define(self._stage, path)
        shader.CreateIdAttr(kind)
        return shader


def let_light_through(prim: Any) -> None:
    """For walls and ceilings, which would shut the dome light out. Only RTX reads this."""
    for each in Usd.PrimRange(prim):  # on each shape, in case RTX does not hand it down
        if each.IsA(UsdGeom.Gprim) or each.IsInstance():
            UsdGeom.PrimvarsAPI(each).CreatePrimvar("doNotCastShadows", _TYPES.Bool).Set(True)
