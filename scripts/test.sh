#!/usr/bin/env bash
# Sets up .venv, then runs lint, types, import rules and tests. Arguments go to pytest.
set -euo pipefail
# shellcheck source=scripts/venv.sh
source "$(dirname "${BASH_SOURCE[0]}")/venv.sh"

prepare_venv dev
cd "$root"
export PATH="$venv/bin:$PATH"
export OPENBLAS_NUM_THREADS=1 # the tests run in parallel already

ruff format --check --quiet .
ruff check --quiet .
mypy
lint-imports --no-logo
pytest --numprocesses auto --dist worksteal "$@"
