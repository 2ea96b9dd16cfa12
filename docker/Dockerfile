FROM ros:jazzy-ros-base

RUN apt-get update && apt-get install --yes --no-install-recommends \
        iproute2 \
        libegl1 \
        libgl1-mesa-dri \
        python3-venv \
        ros-jazzy-navigation2 \
        ros-jazzy-rviz2 \
        ros-jazzy-simulation-interfaces \
        ros-jazzy-slam-toolbox \
        ros-jazzy-teleop-twist-keyboard \
    && rm -rf /var/lib/apt/lists/*

COPY . /opt/kachaka_isaac_sim
WORKDIR /opt/kachaka_isaac_sim

# The base image would otherwise let ROS see the whole subnet.
ENV ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST KACHAKA_SIM_EXTRA=dev
# The services run as any user, who needs a home, the data folder and the compiled navigator.
ENV HOME=/home/kachaka NUMBA_CACHE_DIR=/var/cache/numba
RUN mkdir -p "$HOME" /data "$NUMBA_CACHE_DIR" \
    && PIP_NO_CACHE_DIR=1 scripts/ros_env.sh \
    && chmod -R a+rwX "$HOME" /data "$NUMBA_CACHE_DIR"

ENTRYPOINT ["/opt/kachaka_isaac_sim/scripts/ros_env.sh"]
CMD ["ros2", "launch", "kachaka_isaac_sim", "sim.launch.py"]
