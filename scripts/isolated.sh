#!/usr/bin/env bash
# Runs a command in a network namespace of its own, which has loopback and nothing else.
set -euo pipefail
isolate=(unshare --net --mount)
[[ $EUID -eq 0 ]] || isolate+=(--map-root-user)
# DDS and Ray also talk through shared memory, which a network namespace does not fence in.
exec "${isolate[@]}" bash -c 'ip link set lo up && mount -t tmpfs private /dev/shm && exec "$@"' \
    - "$@"
