#!/usr/bin/env bash
# Sets up .venv, then runs lint, types, import rules and tests.
#   --install   also install the package into new environments, and use it there
#   --ros       also run the ROS tests, through scripts/ros_env.sh
#   --torch     also run the tests that need torch, which goes into .venv-torch (6 GB)
# Other arguments go to pytest.
set -euo pipefail
# shellcheck source=scripts/venv.sh
source "$(dirname "${BASH_SOURCE[0]}")/venv.sh"
cd "$root"
export OPENBLAS_NUM_THREADS=1 # the tests run in parallel already

with_ros=false with_torch=false
pytest_arguments=()
for argument in "$@"; do
    case "$argument" in
    --ros) with_ros=true ;;
    --torch) with_torch=true ;;
    *) pytest_arguments+=("$argument") ;;
    esac
done

prepare_venv dev
"$venv/bin/ruff" format --check --quiet .
"$venv/bin/ruff" check --quiet .
"$venv/bin/mypy"
# From inside, or the folder would be taken for ROS's package of that name.
(cd launch && "$venv/bin/mypy" --config-file ../pyproject.toml --cache-dir ../.mypy_cache .)
"$venv/bin/lint-imports" --no-logo
"$venv/bin/pytest" --numprocesses auto --dist worksteal "${pytest_arguments[@]}"

if $with_ros; then
    scripts/test_ros.sh
fi

if $with_torch; then
    venv="$root/.venv-torch"
    KACHAKA_SIM_PYTHON="${KACHAKA_SIM_PYTHON:-python3.11}" prepare_venv dev,features
    "$venv/bin/pytest" --torch -m torch
fi
