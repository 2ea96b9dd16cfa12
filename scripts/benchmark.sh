#!/usr/bin/env bash
# Measures the simulator's speed beside its peer and its floors. Options: --help.
set -euo pipefail
# shellcheck source=scripts/venv.sh
source "$(dirname "${BASH_SOURCE[0]}")/venv.sh"
cd "$root"
export OPENBLAS_NUM_THREADS=1 # as the simulator sets it for itself

venv="$root/.venv-bench" extra=bench
[[ " $* " != *physx* ]] || venv="$root/.venv-physx" extra=physx
prepare_venv "$extra"
exec "$venv/bin/python" -m benchmarks "$@"
