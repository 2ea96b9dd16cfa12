# From this folder: docker compose up sim      (see docs/docker.md)
name: kachaka-sim

x-image: &image
  image: kachaka-isaac-sim:jazzy
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true

# With the host's network and shared memory, the containers and the host's programs are on one
# loopback, and images pass between them. DDS shares memory only among one user's processes.
x-on-the-host: &on-the-host
  <<: *image
  network_mode: host
  ipc: host
  user: ${HOST_UID:-1000}:${HOST_GID:-1000}
  stop_signal: SIGINT
  environment:
    DISPLAY: ${DISPLAY:-}
    KACHAKA_SIM_DATA: /data
    ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
  volumes:
    - /tmp/.X11-unix:/tmp/.X11-unix:ro
    - ./maps:/maps
    - data:/data

services:
  sim:
    <<: *on-the-host
    profiles: [sim]
    command: [ros2, launch, kachaka_isaac_sim, sim.launch.py, "rviz:=${RVIZ:-false}"]

  slam:
    <<: *on-the-host
    profiles: [slam]
    command:
      - ros2
      - launch
      - kachaka_isaac_sim
      - slam.launch.py
      - nav:=${NAV:-false}
      - rviz:=${RVIZ:-false}
      - use_sim_time:=${USE_SIM_TIME:-true}

  navigation:
    <<: *on-the-host
    profiles: [navigation]
    command:
      - ros2
      - launch
      - kachaka_isaac_sim
      - navigation.launch.py
      - map:=/maps/${MAP:-room.yaml}
      - rviz:=${RVIZ:-false}
      - use_sim_time:=${USE_SIM_TIME:-true}

  teleop:
    <<: *on-the-host
    profiles: [teleop]
    stdin_open: true
    tty: true
    command:
      - ros2
      - run
      - teleop_twist_keyboard
      - teleop_twist_keyboard
      - --ros-args
      - --remap
      - cmd_vel:=/kachaka/manual_control/cmd_vel

  shell:
    <<: *on-the-host
    profiles: [shell]
    stdin_open: true
    tty: true
    command: [bash]

  test:
    <<: *image
    profiles: [test]
    network_mode: none
    shm_size: 1gb # each ROS process takes 16 MB
    command: [python, -m, pytest, --ros, tests/ros]

volumes:
  data:
