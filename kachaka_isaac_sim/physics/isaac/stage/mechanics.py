"""What moves: robots, shelves and the pins between them, parcels, joints and belts."""

import math
from typing import Any

import numpy as np
from pxr import Gf, Sdf, UsdGeom, UsdPhysics

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Floats, Pose
from kachaka_isaac_sim.physics.isaac.paths import BELT_VELOCITY, DRIVES, PHYSICS, SIDES, StagePaths
from kachaka_isaac_sim.physics.isaac.stage.colliders import Colliders
from kachaka_isaac_sim.physics.isaac.stage.prims import apply_physx, place, rotation
from kachaka_isaac_sim.scene.body import Belt, Body, Joint, Part, Role, ball, mass_properties
from kachaka_isaac_sim.scene.models.bodies import PIN_STIFFNESS, caster_balls, robot_wheels

_ITERATIONS = {"solverPositionIterationCount": 48, "solverVelocityIterationCount": 4}


def add_physics_scene(stage: Any, config: Config) -> None:
    scene = UsdPhysics.Scene.Define(stage, f"{PHYSICS}/scene")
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
    def __init__(
        self, stage: Any, paths: StagePaths, colliders: Colliders, config: Config, is_flat: bool
    ) -> None:
        self._is_flat = is_flat
        self._stage, self._paths, self._colliders, self._config = stage, paths, colliders, config

    def add_shelf(self, body: Body) -> None:
        self._make_dynamic(body, self._config.shelf.mass + body.payload)
        casters = caster_balls(body, self._config, self._is_flat)
        self._colliders.add(self._paths.frame(body.name), casters, "shelf_caster", "rollers")

    def add_parcel(self, body: Body) -> None:
        self._make_dynamic(body, body.mass)

    def add_scripted(self, body: Body) -> None:
        UsdPhysics.RigidBodyAPI(self._make_rigid(body, mass=1.0)).CreateKinematicEnabledAttr(True)

    def add_belt(self, body: Body, belt: Belt) -> None:
        self.add_scripted(body)  # only a rigid body can have a moving surface
        prim = self._stage.GetPrimAtPath(self._paths.frame(body.name))
        apply_physx(
            prim,
            "PhysxSurfaceVelocityAPI",
            "physxSurfaceVelocity",
            surfaceVelocityEnabled=True,
            surfaceVelocityLocalSpace=True,
        )
        velocity = prim.CreateAttribute(BELT_VELOCITY, Sdf.ValueTypeNames.Vector3f, custom=False)
        velocity.Set(Gf.Vec3f(belt.speed, 0, 0))

    def add_jointed(self, body: Body, joint: Joint) -> None:
        prim = self._make_dynamic(body, body.mass)
        apply_physx(prim, "PhysxRigidBodyAPI", "physxRigidBody", disableGravity=True)
        kind = UsdPhysics.RevoluteJoint if joint.type == "hinge" else UsdPhysics.PrismaticJoint
        held = kind.Define(self._stage, self._paths.joint(body.name))
        onto_axis = Gf.Rotation(Gf.Vec3d(1, 0, 0), Gf.Vec3d(*joint.axis)).GetQuat()
        held.CreateBody1Rel().SetTargets([prim.GetPath()])
        held.CreateAxisAttr("X")
        held.CreateLocalPos0Attr(Gf.Vec3f(*body.start.position))
        held.CreateLocalRot0Attr(Gf.Quatf(rotation((0.0, 0.0, body.pose.yaw)) * onto_axis))
        held.CreateLocalRot1Attr(Gf.Quatf(onto_axis))
        drive, scale = DRIVES[joint.type]
        held.CreateLowerLimitAttr(joint.limits[0] * scale)
        held.CreateUpperLimitAttr(joint.limits[1] * scale)
        motor = UsdPhysics.DriveAPI.Apply(held.GetPrim(), drive)
        motor.CreateTypeAttr("force")
        motor.CreateStiffnessAttr(joint.stiffness / scale)
        motor.CreateDampingAttr(joint.damping / scale)
        motor.CreateMaxForceAttr(joint.max_force)
        motor.CreateTargetPositionAttr(0.0)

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
        *front, rear = caster_balls(body, self._config, self._is_flat)
        sliders = front + [part for part in body.parts if part.role is Role.COVER]
        self._colliders.add(self._paths.frame(body.name), sliders, "slider", "rollers")
        self._colliders.add(self._paths.frame(body.name), [rear], "sprung", "rollers")
        for side, wheel in zip(SIDES, robot_wheels(self._config.body), strict=True):
            self._add_wheel(body, side, wheel)

    def add_pin_joints(self, robot: str, shelf: str, preload: float) -> None:
        """One for each way round. Docking enables one, which holds the shelf only in the plane.

        `preload` is the compression, in metres, of a spring with which it lifts the shelf.
        """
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
            if preload:
                spring = UsdPhysics.DriveAPI.Apply(joint.GetPrim(), "transZ")
                spring.CreateTypeAttr("force")
                spring.CreateStiffnessAttr(PIN_STIFFNESS)
                spring.CreateTargetPositionAttr(preload)

    def _make_dynamic(self, body: Body, mass: float) -> Any:
        prim = self._make_rigid(body, mass)
        apply_physx(prim, "PhysxRigidBodyAPI", "physxRigidBody", **_ITERATIONS)
        return prim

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
        place(hub, (x, y, robot.z + wheel.centre[2]), rotation((0.0, 0.0, yaw)))
        inertia = 0.4 * body.wheel_mass * body.wheel_radius**2
        _give_mass(hub, body.wheel_mass, np.zeros(3), np.full(3, inertia))
        # A sphere has one contact point, so unlike a cylinder it does not scrub in a turn.
        self._colliders.add(
            path, [ball((0, 0, 0), 2 * body.wheel_radius, "rubber")], "wheel", "rollers", robot.grip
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
