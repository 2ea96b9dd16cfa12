"""What moves: the robot's articulation and drives, the shelves, and the pin between them."""

import math
from typing import Any

import numpy as np
from pxr import Gf, Sdf, UsdGeom, UsdPhysics

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Floats, Pose
from kachaka_isaac_sim.physics.isaac.paths import ROOT, SIDES, StagePaths
from kachaka_isaac_sim.physics.isaac.stage.colliders import Colliders
from kachaka_isaac_sim.physics.isaac.stage.prims import apply_physx, place, rotation
from kachaka_isaac_sim.scene.body import Body, Part, Role, ball, mass_properties
from kachaka_isaac_sim.scene.models.bodies import robot_wheels

_ITERATIONS = {"solverPositionIterationCount": 48, "solverVelocityIterationCount": 4}


def add_physics_scene(stage: Any, config: Config) -> None:
    scene = UsdPhysics.Scene.Define(stage, f"{ROOT}/physics/scene")
    scene.CreateGravityDirectionAttr(Gf.Vec3f(0, 0, -1))
    scene.CreateGravityMagnitudeAttr(9.81)
    apply_physx(
        scene.GetPrim(),
        "PhysxSceneAPI",
        "physxScene",
        solverType="PGS",  # under TGS a robot creeps at rest, and veers on a straight line
        broadphaseType="MBP",
        enableGPUDynamics=False,  # slower for so few bodies
    )
    rate = scene.GetPrim().CreateAttribute(
        "physxScene:timeStepsPerSecond", Sdf.ValueTypeNames.UInt, custom=False
    )
    rate.Set(config.clock.physics_rate)


class Mechanics:
    def __init__(self, stage: Any, paths: StagePaths, colliders: Colliders, config: Config) -> None:
        self._stage, self._paths, self._colliders, self._config = stage, paths, colliders, config

    def add_shelf(self, body: Body) -> None:
        prim = self._make_rigid(body, self._config.shelf.mass)
        apply_physx(prim, "PhysxRigidBodyAPI", "physxRigidBody", **_ITERATIONS)
        self._colliders.add(
            self._paths.frame(body.name), _having(body, Role.CASTER), "shelf_caster"
        )

    def add_scripted(self, body: Body) -> None:
        UsdPhysics.RigidBodyAPI(self._make_rigid(body, mass=1.0)).CreateKinematicEnabledAttr(True)

    def add_robot(self, body: Body) -> None:
        base = self._make_rigid(body, self._config.body.mass)
        UsdPhysics.ArticulationRootAPI.Apply(base)
        apply_physx(
            base,
            "PhysxArticulationAPI",
            "physxArticulation",
            enabledSelfCollisions=False,
            sleepThreshold=0.0,
            **_ITERATIONS,
        )
        sliders = _having(body, Role.CASTER, Role.COVER)
        self._colliders.add(self._paths.frame(body.name), sliders, "slider")
        for side, wheel in zip(SIDES, robot_wheels(self._config.body), strict=True):
            self._add_wheel(body, side, wheel)

    def add_pin_joints(self, robot: str, shelf: str) -> None:
        """One for each way round. Docking enables one, which holds the shelf only in the plane."""
        for flipped in (False, True):
            joint = UsdPhysics.Joint.Define(
                self._stage, self._paths.pin_joint(robot, shelf, flipped)
            )
            joint.CreateBody0Rel().SetTargets([self._paths.frame(robot)])
            joint.CreateBody1Rel().SetTargets([self._paths.frame(shelf)])
            joint.CreateLocalRot1Attr(Gf.Quatf(rotation((0.0, 0.0, math.pi * flipped))))
            joint.CreateJointEnabledAttr(False)
            joint.CreateExcludeFromArticulationAttr(True)
            joint.CreateCollisionEnabledAttr(True)
            for axis in ("transX", "transY", "rotZ"):
                limit = UsdPhysics.LimitAPI.Apply(joint.GetPrim(), axis)
                limit.CreateLowAttr(1.0)  # low above high locks an axis
                limit.CreateHighAttr(-1.0)

    def _make_rigid(self, body: Body, mass: float) -> Any:
        prim = self._stage.GetPrimAtPath(self._paths.frame(body.name))
        centre, inertia = mass_properties(body, mass)
        _give_mass(prim, mass, centre, inertia)
        apply_physx(prim, "PhysxContactReportAPI", "physxContactReport", threshold=0.0)
        return prim

    def _add_wheel(self, robot: Body, side: str, wheel: Part) -> None:
        body, drive = self._config.body, self._config.drive
        path = f"{self._paths.group(robot.name)}/{side}_wheel"
        hub = UsdGeom.Xform.Define(self._stage, path).GetPrim()
        x, y, yaw = robot.pose.compose(Pose(*wheel.centre[:2]))
        place(hub, (x, y, wheel.centre[2]), rotation((0.0, 0.0, yaw)))
        inertia = 0.4 * body.wheel_mass * body.wheel_radius**2
        _give_mass(hub, body.wheel_mass, np.zeros(3), np.full(3, inertia))
        # A sphere has one contact point, so unlike a cylinder it does not scrub in a turn.
        self._colliders.add(
            path, [ball((0, 0, 0), 2 * body.wheel_radius, "rubber")], "wheel", robot.grip
        )

        joint = UsdPhysics.RevoluteJoint.Define(self._stage, f"{path}_joint")
        joint.CreateBody0Rel().SetTargets([self._paths.frame(robot.name)])
        joint.CreateBody1Rel().SetTargets([path])
        joint.CreateAxisAttr("Y")
        joint.CreateLocalPos0Attr(Gf.Vec3f(*wheel.centre))
        apply_physx(
            joint.GetPrim(),
            "PhysxJointAxisAPI:angular",
            "physxJointAxis:angular",
            armature=drive.rotor_inertia,
        )
        motor = UsdPhysics.DriveAPI.Apply(joint.GetPrim(), "angular")
        motor.CreateTypeAttr("force")
        motor.CreateStiffnessAttr(0.0)
        motor.CreateDampingAttr(math.radians(drive.speed_gain))  # USD counts it by the degree
        motor.CreateMaxForceAttr(drive.max_torque)
        motor.CreateTargetVelocityAttr(0.0)


def _having(body: Body, *roles: Role) -> list[Part]:
    return [part for part in body.parts if part.role in roles]


def _give_mass(prim: Any, mass: float, centre: Floats, inertia: Floats) -> None:
    UsdPhysics.RigidBodyAPI.Apply(prim)
    # Asleep, it would report no contacts. The other two defaults slow the wheels.
    apply_physx(
        prim,
        "PhysxRigidBodyAPI",
        "physxRigidBody",
        sleepThreshold=0.0,
        angularDamping=0.0,
        cfmScale=0.0,
    )
    properties = UsdPhysics.MassAPI.Apply(prim)
    properties.CreateMassAttr(mass)
    properties.CreateCenterOfMassAttr(Gf.Vec3f(*centre))
    properties.CreateDiagonalInertiaAttr(Gf.Vec3f(*inertia))
    properties.CreatePrincipalAxesAttr(Gf.Quatf(1))
