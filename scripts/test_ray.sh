#!/usr/bin/env bash
# Runs the Ray tests, with Ray in .venv-ray; arguments go to pytest. They run only in a network
# namespace of their own, since Ray probes outside addresses as it starts.
set -euo pipefail
# shellcheck source=scripts/venv.sh
source "$(dirname "${BASH_SOURCE[0]}")/venv.sh"
cd "$root"

venv="$root/.venv-ray"
prepare_venv dev,ray
exec scripts/isolated.sh "$venv/bin/pytest" --ray -m ray tests/testing/scenarios "$@"
