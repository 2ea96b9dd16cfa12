#!/usr/bin/env bash
# Runs the ROS tests; arguments go to pytest. Unless --running names a simulator to use, they run
# in a network namespace of their own, so that no robot on the network can hear them.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST KACHAKA_SIM_EXTRA=dev
[[ " $* " != *" --physx "* ]] || KACHAKA_SIM_EXTRA=dev,physx
pytest=(scripts/ros_env.sh python -m pytest --ros tests/ros "$@")

scripts/ros_env.sh # installs, while the network can still be reached
if [[ " $* " == *" --running"* ]]; then
    exec "${pytest[@]}"
fi
if ! scripts/isolated.sh true 2>/dev/null && [[ -z "${CI:-}" ]]; then
    echo "No network namespace can be made here; only the discovery range keeps ROS local." >&2
    exec "${pytest[@]}"
fi
exec scripts/isolated.sh "${pytest[@]}"
