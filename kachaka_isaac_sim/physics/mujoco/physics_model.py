"""Builds the model that is stepped. It holds only what collides or stops a ray."""

import math
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Vector3
from kachaka_isaac_sim.physics.mujoco.geoms import placement, shape_of
from kachaka_isaac_sim.scene.body import SURFACE_FRICTION, Belt, Body, Joint, Kind, Part, Role
from kachaka_isaac_sim.scene.models.bodies import (
    PIN_STIFFNESS,
    caster_balls,
    caster_skids,
    robot_wheels,
)
from kachaka_isaac_sim.scene.world import World

SIDES = ("left", "right")
# Each ray pays for each geom, so the LiDAR's leave out the floor and what is far above them.
LIDAR_GROUP, SOLID_GROUP, _ROLLER_GROUP = 0, 1, 2

# Collision bits. Wheels and casters meet only what bears them, which keeps the pairs to test few.
_FLOOR, _STRUCTURE, _SILL = 1, 2, 4
_RAY_HEADROOM = 0.02  # m above the LiDAR
_COUPLING_TIME = 0.03  # s in which the pin draws a shelf onto its centre
_SPRING_DAMPING = 15.0  # 1/s
_TYRE_SOLREF = [-175.0, -105.0]  # a sixteenth of MuJoCo's usual stiffness, and its usual damping
_TYRE_SAG = 0.0017  # m by which such a tyre sinks in further, and which its margin makes up
_PIN_MASS, _PIN_INERTIA = 0.01, 1e-4  # kg, kg·m²
# MuJoCo's friction lets a body creep as fast as its contact is soft, so a parcel's are hard.
_HARD_IMPEDANCE = [0.999, 0.999, 0.001, 0.5, 2.0]


def build_physics_model(world: World, config: Config) -> Any:
    """All that is fixed shares one body, as each step pays for each body. See `bodies_of_geoms`."""
    spec = mujoco.MjSpec()
    spec.nuser_geom = 1
    spec.option.timestep = config.clock.physics_period
    # This integrator solves the wheels' stiff speed servos together with the contacts.
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE
    # Unlike the default pyramid, this cone grips equally on every heading.
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP  # parked shelves cost nothing

    _add_floor(spec, world, config.drop.depth)
    builder = _Builder(spec, world, config)
    for number, body in enumerate(world.bodies, 1):
        if body.can_move or any(part.collides for part in body.parts):
            builder.add(body, number)
    spec.add_sensor(  # the count of all contacts, for the `Stepper`
        type=mujoco.mjtSensor.mjSENS_CONTACT,
        intprm=[1 << int(mujoco.mjtConDataField.mjCONDATA_FOUND), 0, 1],
    )
    model = spec.compile()
    for robot in () if world.is_flat else world.bodies_of(Kind.ROBOT):
        # A constraint is as soft as its bodies are light, and the pin has the robot behind it.
        model.body(f"{robot.name}/pin").invweight0 = model.body(robot.name).invweight0
    for shelf in world.bodies_of(Kind.SHELF) if world.sills(config) else ():
        set_skids(model, shelf.name, on=False)
    return model


def bodies_of_geoms(model: Any) -> NDArray[np.intp]:
    """The index in `World.bodies` of each geom's body; -1 for the floor, wheels and casters."""
    return np.asarray(model.geom_user[:, 0], np.intp) - 1


def set_skids(model: Any, shelf: str, on: bool) -> None:
    """Whether a shelf's `caster_skids` meet sills. It has none in a world without sills."""
    body = model.body(f"{shelf}/skids").id
    model.body_contype[body] = model.geom_contype[model.geom_bodyid == body] = _SILL * on


def _add_floor(spec: Any, world: World, drop_depth: float) -> None:
    for slab in world.floor_slabs(drop_depth):
        spec.worldbody.add_geom(
            **shape_of(slab),
            contype=0,
            conaffinity=_FLOOR,
            group=SOLID_GROUP,
            friction=[SURFACE_FRICTION, 0, 0],
        )


class _Builder:
    def __init__(self, spec: Any, world: World, config: Config) -> None:
        self._spec, self._world, self._config = spec, world, config
        self._sills = world.sills(config)
        self._scan_height = config.lidar.position[2] + _RAY_HEADROOM
        self._rises_anywhere = _rises_anywhere(world)
        self._fixed = spec.worldbody.add_body()

    def add(self, body: Body, number: int) -> None:
        if not (body.can_move or body.motion):
            self._add_structure(self._fixed.add_frame(**placement(body.start)), body, number)
            return
        frame = self._spec.worldbody.add_body(
            name=body.name, mocap=body.is_scripted, **placement(body.start)
        )
        self._add_structure(frame, body, number)
        if body.kind is Kind.ROBOT:
            self._add_robot(frame, body)
        elif body.kind is Kind.SHELF:
            shelf = self._config.shelf
            self._add_rolling(frame, body, shelf.mass + body.payload, shelf.rolling_resistance)
            if self._sills:
                self._add_skids(frame, body)
        elif body.kind is Kind.PARCEL:
            self._add_parcel(frame, body)
        elif isinstance(body.motion, Joint):
            self._add_joint(frame, body, body.motion)
        elif isinstance(body.motion, Belt):
            for geom in frame.geoms:
                geom.surfacevel[0] = 1.0  # compiled as running; the engine sets the true speed

    def _add_structure(self, frame: Any, body: Body, number: int) -> None:
        world, loose = self._world, body.is_free or body.kind is Kind.ROBOT
        may_bear, sill = not world.is_flat, _SILL * (body.name in self._sills)
        # What moves can come to the LiDAR's height, but a robot and a shelf stay upright.
        anywhere = body.owner or body.kind is Kind.PARCEL or isinstance(body.motion, Joint)
        highest = self._scan_height + (0.0 if loose else self._highest_floor(body) - body.z)
        for part in body.parts:
            if (collides := part.collides) or part.role is Role.COVER:
                bears = (may_bear or part.role is Role.FLOOR) and world.bears_wheels(body, part)
                geom = frame.add_geom(
                    **shape_of(part),
                    userdata=[number],
                    contype=_FLOOR | _STRUCTURE if loose and collides else 0,
                    conaffinity=(_FLOOR * bears | _STRUCTURE | sill) if collides else 0,
                    group=LIDAR_GROUP if anywhere or part.bottom < highest else SOLID_GROUP,
                    friction=[SURFACE_FRICTION, 0, 0],
                    mass=math.prod(part.size) if collides else 0.0,  # a volume, to be scaled
                )
                if part.friction is not None:
                    geom.priority, geom.solimp = 2, _HARD_IMPEDANCE
                    geom.friction[0] = part.friction

    def _highest_floor(self, body: Body) -> float:
        """On which a robot may stand near it. One in a lift passes all of the shaft's walls."""
        world = self._world
        if self._rises_anywhere or (world.lifts and body.kind is Kind.WALL):
            return math.inf
        level = world.level_at(body.z)
        robots = (robot.z for robot in world.bodies_of(Kind.ROBOT))
        return max((level.elevation, *(z for z in robots if world.level_at(z) is level)))

    def _add_parcel(self, frame: Any, body: Body) -> None:
        frame.add_freejoint(name=body.name)
        _spread_mass(frame, body.mass)
        for geom in frame.geoms:
            geom.priority, geom.solimp = 1, _HARD_IMPEDANCE
            geom.friction[0] = self._config.parcel.friction
            geom.surfacevel[0] = 1.0  # compiled as running, for `FrictionAnchors` to set

    def _add_joint(self, frame: Any, body: Body, joint: Joint) -> None:
        _spread_mass(frame, body.mass)
        frame.gravcomp = 1.0
        is_hinge = joint.type == "hinge"
        frame.add_joint(
            name=body.name,
            type=mujoco.mjtJoint.mjJNT_HINGE if is_hinge else mujoco.mjtJoint.mjJNT_SLIDE,
            axis=joint.axis,
            range=[*map(math.degrees, joint.limits)] if is_hinge else joint.limits,
            limited=True,
            solimp_limit=_HARD_IMPEDANCE,
        )
        motor = self._spec.add_actuator(
            name=f"{body.name}/drive", target=body.name, trntype=mujoco.mjtTrn.mjTRN_JOINT
        )
        motor.set_to_position(kp=joint.stiffness, kv=joint.damping)
        motor.forcerange = [-joint.max_force, joint.max_force]

    def _add_rolling(self, frame: Any, body: Body, mass: float, resistance: float) -> Any:
        """A free body on casters. They are a body of their own, as their contacts are no news."""
        frame.add_freejoint(name=body.name)
        _spread_mass(frame, mass)
        casters = frame.add_body()
        for part in caster_balls(body, self._config, self._world.is_flat):
            _add_roller(casters, part.centre, part.size[0] / 2, resistance, mass=0.0)
        return casters

    def _add_skids(self, frame: Any, shelf: Body) -> None:
        skids = frame.add_body(name=f"{shelf.name}/skids")
        friction = self._config.shelf.rolling_resistance
        for number, corners in enumerate(caster_skids(shelf, self._config)):
            name = f"{skids.name}/{number}"
            self._spec.add_mesh(name=name, uservert=[each for corner in corners for each in corner])
            skids.add_geom(
                type=mujoco.mjtGeom.mjGEOM_MESH,
                meshname=name,
                rgba=[0, 0, 0, 0],  # so that step sensors see through it
                mass=0.0,
                contype=_SILL,
                conaffinity=0,
                group=_ROLLER_GROUP,
                priority=2,
                condim=3 if friction else 1,
                friction=[friction, 0, 0],
            )

    def _add_robot(self, frame: Any, body: Body) -> None:
        spec, config = self._spec, self._config
        casters = self._add_rolling(frame, body, config.body.mass, resistance=0.0)
        for side, wheel in zip(SIDES, robot_wheels(config.body), strict=True):
            _add_wheel(spec, frame, f"{body.name}/{side}_wheel", wheel, body.grip, config)
        # On a flat floor the suspension would not move, and so is not worth its cost.
        holder = body.name if self._world.is_flat else _add_suspension(frame, casters, config)
        for shelf in self._world.bodies_of(Kind.SHELF):
            _add_coupling(spec, f"{body.name}/{shelf.name}", holder, shelf.name)


def _rises_anywhere(world: World) -> bool:
    """Whether a ramp or a machine can take a robot to any height."""
    bodies = [body for body in world.bodies if body.kind not in (Kind.WALL, Kind.LIFT)]
    return any(
        (isinstance(body.motion, Joint) and body.kind is not Kind.CONVEYOR)
        or any(part.role is Role.FLOOR for part in body.parts)
        for body in bodies
    )


def _spread_mass(frame: Any, mass: float) -> None:
    density = mass / sum(geom.mass for geom in frame.geoms)
    for geom in frame.geoms:
        geom.mass *= density


def _add_suspension(frame: Any, casters: Any, config: Config) -> str:
    """Keeps the wheels on uneven ground. Returns the name of the body that holds a shelf.

    The tyres and the rear caster yield, and the pin slides and tilts in its socket.
    """
    rear, body = casters.geoms[-1], config.body
    # At an impedance of a half, a contact is a spring of twice this stiffness for each kilogram.
    rear.solimp[:2] = 0.5
    rear.solref = [-body.rear_caster_stiffness / (2 * body.mass), -_SPRING_DAMPING]
    for hub in frame.bodies:
        if hub.joints:  # a hard tyre hops when it slips, and then has no grip left
            hub.geoms[0].solref, hub.geoms[0].margin = _TYRE_SOLREF, _TYRE_SAG
    pin = frame.add_body(
        name=f"{frame.name}/pin", mass=_PIN_MASS, inertia=[_PIN_INERTIA] * 3, explicitinertial=True
    )
    pin.ipos = [0, 0, 0]
    # Weak springs centre it while it holds no shelf.
    pin.add_joint(
        type=mujoco.mjtJoint.mjJNT_SLIDE, axis=[0, 0, 1], stiffness=PIN_STIFFNESS, damping=3
    )
    for axis in ([1, 0, 0], [0, 1, 0]):
        pin.add_joint(axis=axis, stiffness=1, damping=0.02)
    return str(pin.name)


def _add_roller(frame: Any, centre: Vector3, radius: float, friction: float, mass: float) -> None:
    """A sphere has one contact point, so unlike a cylinder it does not scrub in a turn."""
    frame.add_geom(
        type=mujoco.mjtGeom.mjGEOM_SPHERE,
        size=[radius, 0, 0],
        pos=centre,
        mass=mass,
        contype=_FLOOR,
        conaffinity=0,
        group=_ROLLER_GROUP,
        priority=2,  # its own friction counts, not the floor's or a parcel's
        condim=3 if friction else 1,
        friction=[friction, 0, 0],
    )


def _add_wheel(spec: Any, frame: Any, name: str, wheel: Part, grip: float, config: Config) -> None:
    body, drive = config.body, config.drive
    hub = frame.add_body(name=name, pos=wheel.centre)
    hub.add_joint(name=name, axis=[0, 1, 0], armature=drive.rotor_inertia)
    _add_roller(
        hub, (0.0, 0.0, 0.0), body.wheel_radius, grip * body.wheel_friction, body.wheel_mass
    )
    motor = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    motor.set_to_velocity(kv=drive.speed_gain)
    motor.forcerange = [-drive.max_torque, drive.max_torque]


def _add_coupling(spec: Any, name: str, holder: str, shelf: str) -> None:
    spec.add_equality(
        name=name,
        type=mujoco.mjtEq.mjEQ_WELD,
        objtype=mujoco.mjtObj.mjOBJ_BODY,
        name1=holder,
        name2=shelf,
        active=False,
        solref=[_COUPLING_TIME, 1.0],
        # No anchor, no offset, no rotation; a torque scale of 1; a relative pose that is given.
        data=[0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0],
    )
