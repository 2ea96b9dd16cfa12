"""`package.xml` against what the node, the launch files and the settings use."""

import re
import sys
from xml.etree import ElementTree

from ruamel.yaml import YAML

from tests.process import ROOT


def found_in(pattern, *globs):
    texts = (file.read_text() for glob in globs for file in ROOT.glob(glob))
    return {name for text in texts for name in re.findall(pattern, text, re.MULTILINE)}


def test_it_names_all_that_is_used_and_no_more():
    sources = ("kachaka_isaac_sim/frontends/ros/**/*.py", "launch/**/*.py")
    imported = found_in(r"^\s*(?:from (?=[\w.]+ import)|import )(\w+)", *sources)
    from_pip = {"numpy", "scipy", "shapely", "kachaka_isaac_sim"}
    used = imported - from_pip - sys.stdlib_module_names
    used |= found_in(r'"(nav2_\w+|rviz2|slam_toolbox)"', "launch/**/*.py")
    used |= found_in(r"plugin: (\w+)::", "config/ros/*.yaml")
    used |= found_in(r"Class: (\w+)/", "config/ros/*.rviz")
    used |= {"nav2_behavior_tree", "ros2launch"}  # the tree's nodes, and what runs a launch file
    declared = ElementTree.parse(ROOT / "package.xml").findall("exec_depend")
    assert [each.text for each in declared] == sorted(used)


def test_containers_that_share_the_hosts_memory_run_as_its_user():
    services = YAML(typ="safe").load(ROOT / "docker" / "compose.yaml")["services"].values()
    users = [service.get("user") for service in services if service.get("ipc") == "host"]
    assert users == ["${HOST_UID:-1000}:${HOST_GID:-1000}"] * 5
