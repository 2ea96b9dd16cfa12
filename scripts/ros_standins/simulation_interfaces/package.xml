<?xml version="1.0"?>
<package format="3">
  <name>simulation_interfaces</name>
  <version>1.5.1</version>
  <description>The types of ROS's standard simulator services, for a ROS that lacks this package</description>
  <maintainer email="maintainers@example.com">The kachaka_isaac_sim maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>geometry_msgs</depend>
  <depend>std_msgs</depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
