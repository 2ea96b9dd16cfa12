"""The robot as URDF, and its moving joints. Links and joints have the official model's names."""

import dataclasses
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from scipy.spatial.transform import Rotation

from kachaka_isaac_sim.config.schema import Config
from kachaka_isaac_sim.firmware import frames
from kachaka_isaac_sim.firmware.frames import Transform
from kachaka_isaac_sim.geometry import Pose, quaternion_from_rpy
from kachaka_isaac_sim.scene.body import Part
from kachaka_isaac_sim.scene.models import bodies
from kachaka_isaac_sim.scene.models.materials import material_named

_WHEELS = ("base_l_drive_wheel", "base_r_drive_wheel")
_PIN = "docking"
JOINTS = [f"{name}_joint" for name in (*_WHEELS, _PIN)]


def joint_transforms(config: Config, positions: Sequence[float]) -> list[Transform]:
    """`positions` are in the order of JOINTS."""
    wheels = zip(_WHEELS, bodies.robot_wheels(config.body), positions, strict=False)
    return [
        *(
            Transform(frames.BASE, f"{name}_link", wheel.centre, quaternion_from_rpy(0, angle, 0))
            for name, wheel, angle in wheels
        ),
        Transform(frames.BASE, f"{_PIN}_link", (0.0, 0.0, positions[-1])),
    ]


def robot_urdf(config: Config) -> str:
    robot = Element("robot", name="kachaka")
    SubElement(robot, "link", name=frames.FOOTPRINT)
    for transform in frames.body_transforms(config):
        parts = (
            bodies.robot_body(config, "", Pose()).parts if transform.child == frames.BASE else ()
        )
        _add_link(robot, transform, "fixed", parts)
    *hubs, socket = joint_transforms(config, (0.0, 0.0, 0.0))
    for hub, wheel in zip(hubs, bodies.robot_wheels(config.body), strict=True):
        joint = _add_link(robot, hub, "continuous", [dataclasses.replace(wheel, centre=(0, 0, 0))])
        SubElement(joint, "axis", xyz="0 1 0")
    joint = _add_link(robot, socket, "prismatic", [bodies.robot_pin(config)])
    SubElement(joint, "axis", xyz="0 0 1")
    SubElement(joint, "limit", lower="0", upper=str(config.pin.travel), effort="1", velocity="1")
    indent(robot)
    return tostring(robot, encoding="unicode")


def _add_link(robot: Element, transform: Transform, kind: str, parts: Iterable[Part]) -> Element:
    """Returns its joint."""
    link = SubElement(robot, "link", name=transform.child)
    for part in parts:
        visual = _add_shape(link, "visual", part)
        rgba = [*(channel / 255 for channel in material_named(part.material).colour), 1]
        SubElement(SubElement(visual, "material", name=part.material), "color", rgba=_words(rgba))
        if part.collides:
            _add_shape(link, "collision", part)
    joint = SubElement(
        robot, "joint", name=f"{transform.child.removesuffix('_link')}_joint", type=kind
    )
    if kind == "fixed":  # a camera has two frames whose names differ only by that suffix
        joint.set("name", f"{transform.child}_fixed")
    SubElement(joint, "parent", link=transform.parent)
    SubElement(joint, "child", link=transform.child)
    rpy = Rotation.from_quat(transform.rotation).as_euler("xyz")
    SubElement(joint, "origin", xyz=_words(transform.translation), rpy=_words(rpy))
    return joint


def _add_shape(link: Element, tag: str, part: Part) -> Element:
    element = SubElement(link, tag)
    SubElement(element, "origin", xyz=_words(part.centre), rpy=_words(part.rpy))
    geometry = SubElement(element, "geometry")
    if part.shape == "box":
        SubElement(geometry, "box", size=_words(part.size))
    elif part.shape in ("cylinder", "capsule"):
        SubElement(geometry, "cylinder", radius=str(part.size[0] / 2), length=str(part.size[2]))
    else:
        SubElement(geometry, "sphere", radius=str(min(part.size) / 2))
    return element


def _words(numbers: Iterable[float]) -> str:
    return " ".join(f"{number:.9g}" for number in numbers)
