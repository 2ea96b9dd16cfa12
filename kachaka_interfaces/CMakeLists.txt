cmake_minimum_required(VERSION 3.20)
project(kachaka_interfaces)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  action/ExecKachakaCommand.action
  msg/KachakaCommand.msg
  msg/Location.msg
  msg/LocationList.msg
  msg/ObjectDetection.msg
  msg/ObjectDetectionListStamped.msg
  msg/Shelf.msg
  msg/ShelfList.msg
  msg/ShelfSize.msg
  DEPENDENCIES geometry_msgs sensor_msgs std_msgs
)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
