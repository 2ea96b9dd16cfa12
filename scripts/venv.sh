# shellcheck shell=bash
# Sourced by the other scripts. `prepare_venv [EXTRA]` leaves the package installed in $venv.

root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
venv="${KACHAKA_SIM_VENV:-$root/.venv}"

prepare_venv() {
    local python
    for python in "$venv/bin/python" ${KACHAKA_SIM_PYTHON:-} python3 python3.12 python3.11; do
        if "$python" -c '' 2>/dev/null; then
            KACHAKA_SIM_VENV="$venv" "$python" "$root/scripts/install.py" "${1:-}"
            return
        fi
    done
    echo "kachaka-sim needs Python 3.11 or 3.12 with venv (Debian, Ubuntu: python3-venv)" >&2
    return 2
}
