<?xml version="1.0"?>
<package format="3">
  <name>rmf_door_msgs</name>
  <version>0.1.0</version>
  <description>Only the types that the simulator uses, for a machine without Open-RMF</description>
  <maintainer email="maintainers@example.com">The kachaka_isaac_sim maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>builtin_interfaces</depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
