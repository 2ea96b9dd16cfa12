#!/usr/bin/env bash
# Sets up .venv, then runs lint, types, import rules and tests.
#   --slow      also run the long tests
#   --browser   also work the viewer in the Chromium that is on PATH
#   --install   also install the package into new environments, and use it there
#   --physx     also run the tests of the USD stage, with NVIDIA's PhysX in .venv-physx (1.2 GB),
#               and check our calls against Isaac Sim's sources, which go there too
#   --ray       also run sweeps on a local Ray cluster, with Ray in .venv-ray
#   --ros       also run the ROS tests, through scripts/ros_env.sh
#   --torch     also run the tests that need torch, which goes into .venv-torch (6 GB)
# Other arguments go to pytest.
set -euo pipefail
# shellcheck source=scripts/venv.sh
source "$(dirname "${BASH_SOURCE[0]}")/venv.sh"
cd "$root"
export OPENBLAS_NUM_THREADS=1 # the tests run in parallel already
unset PYTHONDONTWRITEBYTECODE # or every process that a test starts would compile the package

with_install=false with_physx=false with_ray=false with_ros=false with_torch=false
pytest_arguments=()
for argument in "$@"; do
    case "$argument" in
    --install) with_install=true pytest_arguments+=(--install) ;;
    --physx) with_physx=true ;;
    --ray) with_ray=true ;;
    --ros) with_ros=true ;;
    --torch) with_torch=true ;;
    *) pytest_arguments+=("$argument") ;;
    esac
done

prepare_venv dev
"$venv/bin/ruff" format --check --quiet .
"$venv/bin/ruff" check --quiet .
"$venv/bin/mypy"
if $with_install; then # macOS and Windows cannot be run here
    for platform in darwin win32; do
        "$venv/bin/mypy" --platform "$platform" --cache-dir ".mypy_cache/$platform" kachaka_isaac_sim
    done
fi
# From inside, or the folder would be taken for ROS's package of that name.
(cd launch && "$venv/bin/mypy" --config-file ../pyproject.toml --cache-dir ../.mypy_cache .)
"$venv/bin/lint-imports" --no-logo
"$venv/bin/pytest" --numprocesses auto --dist worksteal "${pytest_arguments[@]}"

ros_arguments=()
if $with_physx; then
    venv="$root/.venv-physx"
    prepare_venv dev,physx
    sources="$venv/isaac-sources" # read, never run
    if ! cmp --silent scripts/isaac_sources.txt "$sources/wheels.txt"; then
        "$venv/bin/python" -m pip install --quiet --no-deps --no-compile --only-binary :all: \
            --upgrade --target "$sources" --requirement scripts/isaac_sources.txt
        cp scripts/isaac_sources.txt "$sources/wheels.txt"
    fi
    "$venv/bin/pytest" --numprocesses auto --dist worksteal --slow --physx -m physx
    ros_arguments=(--physx)
fi

if $with_ray; then
    scripts/test_ray.sh
fi

if $with_ros; then
    scripts/test_ros.sh "${ros_arguments[@]}"
fi

if $with_torch; then
    venv="$root/.venv-torch"
    KACHAKA_SIM_PYTHON="${KACHAKA_SIM_PYTHON:-python3.11}" prepare_venv dev,features
    "$venv/bin/pytest" --torch -m torch
fi
