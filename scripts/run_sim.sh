#!/usr/bin/env bash
# Starts the simulator, and installs it into .venv on first use. Options: --help.
set -euo pipefail
# shellcheck source=scripts/venv.sh
source "$(dirname "${BASH_SOURCE[0]}")/venv.sh"

engine="" previous=""
for argument in "$@"; do # the last --engine counts
    [[ "$previous" != --engine ]] || engine="$argument"
    [[ "$argument" != --engine=* ]] || engine="${argument#*=}"
    previous="$argument"
done

prepare_venv "$([[ "$engine" != physx ]] || echo physx)"
exec "$venv/bin/kachaka-sim" serve "$@"
