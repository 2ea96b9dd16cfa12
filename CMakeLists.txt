# The colcon side of the project. The simulator itself is installed with pip.
cmake_minimum_required(VERSION 3.20)
project(kachaka_isaac_sim NONE)

find_package(ament_cmake REQUIRED)
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME})
ament_package()
