FROM ros:jazzy-ros-base

RUN apt-get update && apt-get install --yes --no-install-recommends \
        iproute2 \
        libegl1 \
        libgl1-mesa-dri \
        python3-venv \
        ros-jazzy-navigation2 \
        ros-jazzy-rviz2 \
        ros-jazzy-slam-toolbox \
        ros-jazzy-teleop-twist-keyboard \
    && rm -rf /var/lib/apt/lists/*

COPY . /opt/kachaka_isaac_sim
WORKDIR /opt/kachaka_isaac_sim

# The base image would otherwise let ROS see the whole subnet.
ENV ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST KACHAKA_SIM_EXTRA=dev
RUN scripts/ros_env.sh

ENTRYPOINT ["/opt/kachaka_isaac_sim/scripts/ros_env.sh"]
CMD ["ros2", "launch", "kachaka_isaac_sim", "sim.launch.py"]
