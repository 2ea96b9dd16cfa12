"""What collides, with what, and with how much friction."""

from collections.abc import Sequence
from typing import Any, Literal

from pxr import UsdGeom, UsdPhysics, UsdShade

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.physics.isaac.paths import PHYSICS, StagePaths
from kachaka_isaac_sim.physics.isaac.stage.prims import apply_physx, define_mesh, define_part
from kachaka_isaac_sim.scene.body import SURFACE_FRICTION, Body, Kind, Part
from kachaka_isaac_sim.scene.models.bodies import caster_skids
from kachaka_isaac_sim.scene.models.mesh import box_mesh, hull_mesh
from kachaka_isaac_sim.scene.world import World

Surface = Literal["floor", "solid", "board", "parcel", "wheel", "slider", "sprung", "shelf_caster"]
Group = Literal["ground", "sills", "structure", "loose", "thin", "rollers", "skids"]

# As in the other engine, wheels, casters and covers meet only the ground, and what is on a joint
# passes through all that is fixed.
_IGNORED: dict[Group, tuple[Group, ...]] = {
    "ground": ("ground", "sills", "structure"),
    "sills": ("sills", "structure"),
    "structure": ("structure",),
    "loose": (),
    "thin": (),
    "rollers": ("structure", "loose", "rollers"),
    "skids": ("ground", "structure", "loose", "thin", "rollers", "skids"),
}
_COMBINED = {"solid": "average", "parcel": "average", "smooth": "min"}  # with the other's friction
_CONTACT_OFFSET = 0.004  # m; a wider one makes wheels bump on the seams of the floor
_SQUARE_FRICTION = 0.9  # tuned: PhysX bounds friction on each axis, so a caster drags too much
_SPRING_DAMPING = 60.0  # N·s/m
_MOST_CUBES = 200  # in one body; more become a mesh, which loads far faster


class Colliders:
    def __init__(self, stage: Any, config: Config) -> None:
        self._stage, self._config = stage, config
        UsdGeom.Scope.Define(stage, PHYSICS)
        self._frictions: dict[Surface, float] = {
            "floor": 1.0,  # multiplied with the other's, so that the other's counts
            "board": 1.0,
            "solid": SURFACE_FRICTION,
            "parcel": config.parcel.friction,
            "wheel": config.body.wheel_friction,
            "slider": 0.0,
            "sprung": 0.0,
            "shelf_caster": config.shelf.rolling_resistance * _SQUARE_FRICTION,
        }
        self._materials = {
            name: self._material(f"{PHYSICS}/{name}", name, value)
            for name, value in self._frictions.items()
        }
        apply_physx(
            self._materials["sprung"].GetPrim(),
            "PhysxMaterialAPI",
            "physxMaterial",
            compliantContactStiffness=config.body.rear_caster_stiffness,
            compliantContactDamping=_SPRING_DAMPING,
        )
        self._groups = {
            name: UsdPhysics.CollisionGroup.Define(stage, f"{PHYSICS}/{name}") for name in _IGNORED
        }
        for name, ignored in _IGNORED.items():
            for other in ignored:
                self._groups[name].CreateFilteredGroupsRel().AddTarget(
                    self._groups[other].GetPath()
                )

    def add_solids(self, frame: str, body: Body, world: World) -> None:
        if body.kind is Kind.PARCEL:
            is_thin = world.bears_wheels(body, body.solids[0])
            self.add(frame, body.solids, "parcel", "thin" if is_thin else "loose")
        elif body.kind in (Kind.ROBOT, Kind.SHELF):
            self.add(frame, body.solids, "board" if body.is_free else "solid", "loose")
        else:
            plain = [part for part in body.solids if part.friction is None]
            smooth = [part for part in body.solids if part.friction is not None]
            low = [part for part in plain if world.bears_wheels(body, part)]
            high = [part for part in plain if not world.bears_wheels(body, part)]
            self.add(
                frame, low, "floor", "sills" if world.is_sill(body, self._config) else "ground"
            )
            self.add(frame, high, "solid", "structure")
            self._add_smooth(frame, smooth)

    def add(
        self,
        parent: str,
        parts: Sequence[Part],
        surface: Surface,
        group: Group,
        grip: float = 1.0,
    ) -> None:
        if not parts:
            return
        path = f"{parent}/{surface}"
        self._add_holder(path, group)
        material = self._materials[surface]
        if grip != 1:
            material = self._material(
                f"{parent}/slippery", surface, grip * self._frictions[surface]
            )
        for prim in self._shapes(path, parts):
            _make_collide(prim, material)

    def add_skids(self, shelf: Body, paths: StagePaths) -> None:
        """Docking enables them."""
        self._add_holder(paths.skids(shelf.name), "skids")
        for number, corners in enumerate(caster_skids(shelf, self._config)):
            prim = define_mesh(self._stage, paths.skid(shelf.name, number), hull_mesh(corners))
            _make_collide(prim, self._materials["shelf_caster"])
            UsdPhysics.CollisionAPI(prim).CreateCollisionEnabledAttr(False)
            UsdPhysics.MeshCollisionAPI.Apply(prim).CreateApproximationAttr("convexHull")

    def _add_smooth(self, parent: str, parts: Sequence[Part]) -> None:
        if not parts:
            return
        self._add_holder(path := f"{parent}/smooth", "structure")
        for number, part in enumerate(parts):
            friction = part.friction or 0.0
            at = f"{PHYSICS}/smooth_{round(1000 * friction)}"
            material = UsdShade.Material.Get(self._stage, at) or self._material(
                at, "smooth", friction
            )
            _make_collide(define_part(self._stage, f"{path}/{part.shape}_{number}", part), material)

    def _add_holder(self, path: str, group: Group) -> None:
        holder = UsdGeom.Scope.Define(self._stage, path)
        holder.CreatePurposeAttr(UsdGeom.Tokens.guide)  # not drawn
        self._groups[group].GetCollidersCollectionAPI().CreateIncludesRel().AddTarget(path)

    def _shapes(self, path: str, parts: Sequence[Part]) -> list[Any]:
        shapes, boxes = [], [part for part in parts if part.shape == "box"]
        if len(boxes) > _MOST_CUBES:
            shapes.append(define_mesh(self._stage, f"{path}/boxes", box_mesh(boxes, tile=None)))
            parts = [part for part in parts if part.shape != "box"]
        for number, part in enumerate(parts):
            shapes.append(define_part(self._stage, f"{path}/{part.shape}_{number}", part))
        return shapes

    def _material(self, path: str, name: str, friction: float) -> Any:
        material = UsdShade.Material.Define(self._stage, path)
        physics = UsdPhysics.MaterialAPI.Apply(material.GetPrim())
        physics.CreateStaticFrictionAttr(friction)
        physics.CreateDynamicFrictionAttr(friction)
        physics.CreateRestitutionAttr(0.0)
        mode = _COMBINED.get(name, "multiply")
        apply_physx(
            material.GetPrim(), "PhysxMaterialAPI", "physxMaterial", frictionCombineMode=mode
        )
        return material


def _make_collide(prim: Any, material: Any) -> None:
    UsdPhysics.CollisionAPI.Apply(prim)
    apply_physx(prim, "PhysxCollisionAPI", "physxCollision", contactOffset=_CONTACT_OFFSET)
    UsdShade.MaterialBindingAPI.Apply(prim).Bind(material, materialPurpose="physics")
