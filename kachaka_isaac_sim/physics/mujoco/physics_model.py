"""Builds the model that is stepped. It holds only what collides or stops a ray."""

import math
from typing import Any

import mujoco

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.geometry import Vector3
from kachaka_isaac_sim.physics.mujoco.geoms import placement, shape_of, wxyz
from kachaka_isaac_sim.scene.body import SURFACE_FRICTION, Body, Kind, Part, Role
from kachaka_isaac_sim.scene.models.bodies import robot_wheels
from kachaka_isaac_sim.scene.world import World

SIDES = ("left", "right")
RAY_GROUP, _OTHER_GROUP = 0, 1

# Collision bits. Wheels and casters meet only the floor, which keeps the pairs to test few.
_FLOOR, _STRUCTURE = 1, 2
_RAY_HEADROOM = 0.02  # m above the LiDAR
_COUPLING_TIME = 0.03  # s in which the pin draws a shelf onto its centre


def build_physics_model(world: World, config: Config) -> Any:
    spec = mujoco.MjSpec()
    spec.option.timestep = config.clock.physics_period
    # This integrator solves the wheels' stiff speed servos together with the contacts.
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE
    # Unlike the default pyramid, this cone grips equally on every heading.
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP  # parked shelves cost nothing

    _add_floor(spec, world, config.drop.depth)
    shelves = [shelf.name for shelf in world.bodies_of(Kind.SHELF)]
    for body in world.bodies:
        if not any(part.collides for part in body.parts):
            continue
        frame = spec.worldbody.add_body(
            name=body.name, mocap=body.is_scripted, **placement(body.start)
        )
        if body.kind is Kind.ROBOT:
            _add_robot(spec, frame, body, config)
            for shelf in shelves:
                _add_coupling(spec, body.name, shelf)
        elif body.kind is Kind.SHELF:
            _add_rolling(
                spec,
                frame,
                body,
                config,
                config.shelf.mass + body.payload,
                config.shelf.rolling_resistance,
            )
        elif body.kind is Kind.PARCEL:
            frame.add_freejoint(name=body.name)
            _add_structure(frame, body, config, moves=True)
            frame.geoms[0].mass, frame.geoms[0].friction[0] = body.mass, config.parcel.friction
        else:
            _add_structure(frame, body, config, moves=False)
    return spec.compile()


def _add_floor(spec: Any, world: World, drop_depth: float) -> None:
    for slab in world.floor_slabs(drop_depth):
        spec.worldbody.add_geom(
            **shape_of(slab),
            contype=0,
            conaffinity=_FLOOR,
            group=_OTHER_GROUP,
            friction=[SURFACE_FRICTION, 0, 0],
        )


def _add_structure(frame: Any, body: Body, config: Config, *, moves: bool) -> None:
    for part in body.parts:
        if part.collides or part.role is Role.COVER:
            # Each ray pays for each geom, so those that pass far above it are left out.
            is_low = body.owner or part.bottom < config.lidar.position[2] + _RAY_HEADROOM
            frame.add_geom(
                **shape_of(part),
                contype=_FLOOR | _STRUCTURE if moves and part.collides else 0,
                conaffinity=_STRUCTURE if part.collides else 0,
                group=RAY_GROUP if is_low else _OTHER_GROUP,
                friction=[SURFACE_FRICTION, 0, 0],
                mass=_volume(part) if part.collides else 0.0,
            )


def _add_rolling(
    spec: Any, frame: Any, body: Body, config: Config, mass: float, resistance: float
) -> None:
    """A free body on casters, with a sensor that counts the contacts of all but the casters."""
    frame.add_freejoint(name=body.name)
    _add_structure(frame, body, config, moves=True)
    density = mass / sum(geom.mass for geom in frame.geoms)
    for geom in frame.geoms:
        geom.mass *= density
    casters = frame.add_body()
    for part in body.parts:
        if part.role is Role.CASTER:
            _add_roller(casters, part.centre, part.size[0] / 2, resistance, mass=0.0)
    spec.add_sensor(
        name=f"{body.name}/contacts",
        type=mujoco.mjtSensor.mjSENS_CONTACT,
        objtype=mujoco.mjtObj.mjOBJ_BODY,
        objname=body.name,
        intprm=[1 << int(mujoco.mjtConDataField.mjCONDATA_FOUND), 0, 1],
    )


def _add_roller(frame: Any, centre: Vector3, radius: float, friction: float, mass: float) -> None:
    """A sphere has one contact point, so unlike a cylinder it does not scrub in a turn."""
    frame.add_geom(
        type=mujoco.mjtGeom.mjGEOM_SPHERE,
        size=[radius, 0, 0],
        pos=centre,
        mass=mass,
        contype=_FLOOR,
        conaffinity=0,
        group=_OTHER_GROUP,
        priority=1,  # its own friction counts, not the floor's
        condim=3 if friction else 1,
        friction=[friction, 0, 0],
    )


def _add_robot(spec: Any, frame: Any, body: Body, config: Config) -> None:
    _add_rolling(spec, frame, body, config, config.body.mass, resistance=0.0)
    x, y, z = config.cliff.position
    for side, wheel, sensor_y in zip(SIDES, robot_wheels(config.body), (y, -y), strict=True):
        _add_wheel(spec, frame, f"{body.name}/{side}_wheel", wheel, body.grip, config)
        name = f"{body.name}/{side}_step"
        frame.add_site(name=name, pos=[x, sensor_y, z], quat=wxyz((math.pi, 0.0, 0.0)))
        spec.add_sensor(
            name=name,
            type=mujoco.mjtSensor.mjSENS_RANGEFINDER,
            objtype=mujoco.mjtObj.mjOBJ_SITE,
            objname=name,
            intprm=[1 << int(mujoco.mjtRayDataField.mjRAYDATA_DIST), 0, 0],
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


def _add_coupling(spec: Any, robot: str, shelf: str) -> None:
    spec.add_equality(
        name=f"{robot}/{shelf}",
        type=mujoco.mjtEq.mjEQ_WELD,
        objtype=mujoco.mjtObj.mjOBJ_BODY,
        name1=robot,
        name2=shelf,
        active=False,
        solref=[_COUPLING_TIME, 1.0],
        # No anchor, no offset, no rotation; a torque scale of 1; a relative pose that is given.
        data=[0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0],
    )


def _volume(part: Part) -> float:
    return math.prod(part.size)
