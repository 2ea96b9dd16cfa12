#!/usr/bin/env bash
# Starts the simulator, and installs it into .venv on first use. Options: --help.
set -euo pipefail
# shellcheck source=scripts/venv.sh
source "$(dirname "${BASH_SOURCE[0]}")/venv.sh"

prepare_venv
exec "$venv/bin/kachaka-sim" serve "$@"
