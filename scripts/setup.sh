# Installs what is missing. scripts/start and scripts/test set $root and then source this file.
# Messages go to standard error, so that standard output is the command's own.
# shellcheck shell=sh disable=SC2154,SC2120

venv=$root/.venv
python=$venv/bin/python
cpu_torch_index=${PHOSA_TORCH_INDEX:-https://download.pytorch.org/whl/cpu}

say() { printf '%s\n' "$*" >&2; }
fail() { say "Error: $*"; exit 1; }

on_linux() { [ "$(uname -s)" = Linux ]; }
has_command() { command -v "$1" >/dev/null 2>&1; }
has_module() { "$python" -c "import importlib.util as u, sys; sys.exit(not u.find_spec('$1'))"; }
has_nvidia_gpu() { nvidia-smi -L 2>/dev/null | grep -q '^GPU'; }
is_recent_python() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }
has_all_wheels() { "$1" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' 2>/dev/null; }

# As root, or through a sudo that needs no password. Otherwise it prints the command, and the caller carries on.
install_debian_packages() {
    if ! has_command dpkg-query || ! has_command apt-get; then return 0; fi
    # What a package provides counts too, since releases rename their libraries.
    present=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' | grep '^installed ' | tr -s ', ' '\n')
    missing=
    for package in "$@"; do
        printf '%s\n' "$present" | grep -qxF "$package" || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    if [ "$(id -u)" = 0 ]; then as_root="env"; else as_root="sudo -n env"; fi
    if $as_root true 2>/dev/null; then
        say "Installing system packages:$missing"
        apt="$as_root DEBIAN_FRONTEND=noninteractive apt-get -qq"
        $apt update </dev/null >&2 || true
        # shellcheck disable=SC2086
        $apt install -y --no-install-recommends $missing </dev/null >&2 && return 0
    fi
    say "Some system packages are missing. Install them with:"
    say "    sudo apt-get install$missing"
}

# The libraries that Qt and OpenGL need, and any more packages that are named.
install_window_libraries() {
    install_debian_packages libgl1 libegl1 libgl1-mesa-dri libglx-mesa0 libglib2.0-0 libdbus-1-3 libfontconfig1 \
        fonts-dejavu-core libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 \
        libxcb-render-util0 libxcb-shape0 libxcb-xinerama0 "$@"
}

find_python() {
    if [ -n "${PYTHON:-}" ]; then
        is_recent_python "$PYTHON" || fail "$PYTHON is no Python 3.11 or later. Set PYTHON to one, or unset it."
        printf '%s\n' "$PYTHON"
        return 0
    fi
    for candidate in python3 python3.14 python3.13 python3.12 python3.11 python; do
        if has_all_wheels "$candidate"; then
            printf '%s\n' "$candidate"
            return 0
        fi
    done
    fail "PHOSA Studio needs Python 3.11 to 3.14. Install one, or name it: PYTHON=/path/to/python $0"
}

create_venv() {
    if [ ! -e "$venv/pyvenv.cfg" ]; then
        base=$(find_python) || exit 1
        if ! "$base" -c 'import ensurepip' 2>/dev/null; then
            install_debian_packages "$("$base" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
        fi
        say "Creating $venv with $("$base" --version)."
        "$base" -m venv --without-pip "$venv" >&2
    fi
    is_recent_python "$python" || fail "$venv has no working Python 3.11 or later. Delete it, and run this again."
    has_module pip || "$python" -m ensurepip >/dev/null ||
        fail "This Python cannot install pip. Install its venv package, and run this again."
}

pip_install() { "$python" -m pip install --no-input --disable-pip-version-check "$@" >&2; }

cpu_torch_index_answers() {
    "$python" -c 'import sys, urllib.request as r; r.urlopen(sys.argv[1], timeout=4)' "$cpu_torch_index/torch/" 2>/dev/null
}

# On Linux the default index has only torch's CUDA build, which is ten times the size.
choose_torch() {
    if on_linux && ! has_nvidia_gpu; then
        if cpu_torch_index_answers; then
            say "Downloading about 700 MB, with torch's CPU build. This happens once."
            pip_install --index-url "$cpu_torch_index" torch torchvision && return 0
        fi
        say "Torch's CPU build cannot be had from $cpu_torch_index. The default build runs on a CPU too."
    fi
    if on_linux; then size="3.5 GB, with torch's CUDA build"; else size="600 MB"; fi
    say "Downloading about $size. This happens once."
}

# Installs the project with the extras named, unless that has been done for this pyproject.toml in this place.
install_python_packages() {
    fingerprint="$(cksum <"$root/pyproject.toml") $root"
    stale=
    for part in base "$@"; do
        [ "$(cat "$venv/.installed-$part" 2>/dev/null)" = "$fingerprint" ] || stale="$stale $part"
    done
    if [ -z "$stale" ] && [ -x "$python" ]; then return 0; fi

    create_venv
    if has_module torch; then
        say "Installing what is missing from $venv: a download of at most about 500 MB."
    else
        choose_torch
    fi
    case $stale in *cuda*) has_module numba_cuda || say "Numba's CUDA compiler adds up to 250 MB." ;; esac
    extras=$(printf '%s' "$*" | tr ' ' ,)
    (cd "$root" && pip_install --editable ".${extras:+[$extras]}") ||
        fail "The installation failed, for the reason above. Run this again to carry on from there."
    for part in base "$@"; do
        printf '%s\n' "$fingerprint" >"$venv/.installed-$part"
    done
    say "Installed. The first photo of your own downloads about 450 MB of models; the built-in example needs none."
}
