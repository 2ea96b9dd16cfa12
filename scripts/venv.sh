# shellcheck shell=bash
# Sourced by the other scripts. `prepare_venv [EXTRA]` leaves the package installed in $venv.

root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
venv="${KACHAKA_SIM_VENV:-$root/.venv}"

find_python() {
    local candidate
    # pyenv's shims fail for a version that is installed but not selected, so look behind them.
    for candidate in ${KACHAKA_SIM_PYTHON:-} python3.12 \
        "${PYENV_ROOT:-${HOME:-}/.pyenv}"/versions/3.12*/bin/python python3.11 python3; do
        if "$candidate" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' \
            2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "kachaka-sim needs Python 3.11 or 3.12 with venv (Debian, Ubuntu: python3-venv)" >&2
    return 2
}

# NVIDIA counts the download as agreement, and has no variable for it.
show_physx_licence() {
    cat >&2 <<'END'
PhysX (ovphysx, 1.2 GB installed) is NVIDIA's, under NVIDIA's own licence:
  https://www.nvidia.com/en-us/agreements/enterprise-software/nvidia-software-license-agreement/
  https://www.nvidia.com/en-us/agreements/enterprise-software/product-specific-terms-for-omniverse
To download or use it is to accept these terms.
END
    if [[ -t 0 && -t 2 && -z "${CI:-}" ]]; then
        local answer
        read -rp "Download it? [y/N] " answer
        [[ "$answer" == [yY]* ]] || return 2
    fi
}

prepare_venv() {
    local extra="${1:-}" python wanted
    local stamp="$venv/.installed-${extra:-base}"
    wanted="$root $(cksum <"$root/pyproject.toml")"
    if [[ -f "$stamp" && "$(<"$stamp")" == "$wanted" && -x "$venv/bin/python" ]]; then
        return
    fi
    if [[ "$extra" == *physx* ]]; then
        show_physx_licence || return
    fi
    if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
        python="$(find_python)" || return
        "$python" -m venv "$venv" >&2
    fi
    echo "Installing kachaka-sim${extra:+[$extra]} into $venv ..." >&2
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
        --editable "$root${extra:+[$extra]}" >&2
    # Numba compiles at the first start and keeps the result, so the user's is as quick as the next.
    "$venv/bin/python" -c 'import kachaka_isaac_sim as k; k.Simulator().close()' >&2
    echo "$wanted" | tee "$venv/.installed-base" >"$stamp" # an extra includes the base
}
