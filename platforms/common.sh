# What the scripts for other platforms share. Each defines set_up, build, install, run_python and
# run_tests. They need Debian or Ubuntu on x86-64, and micromamba.
#
#   PROFILE          Cargo's profile, `quick` unless given
#   WHEEL            a wheel to use, in place of building one
#   DIST             a folder that gets a copy of the wheel
#   LINKSTONE_TOOLS  where the tools are kept, target/platforms unless given
set -euo pipefail
cd "$(dirname "$0")/.."

platform=$(basename "$0")
tools=${LINKSTONE_TOOLS:-$PWD/target/platforms}
home=$tools/$platform
toolchain=$tools/rust
# The newest Rust for which conda-forge has the library for Emscripten.
rust_version=1.93.1

# The tests must import the wheel, and the build must not take this machine's Python for the target's.
unset PYTHONPATH PYO3_PYTHON VIRTUAL_ENV UV_COMPILE_BYTECODE
# The tests start thousands of Pythons, and under emulation each takes seconds to compile anew.
unset PYTHONDONTWRITEBYTECODE
export CARGO_TARGET_DIR=$tools/build PATH=$tools/venv/bin:$toolchain/bin:$PATH

fail() {
    echo "$1" >&2
    exit 1
}

# Runs a step of the set-up, unless it has already succeeded as it is now written.
once() {
    local stamp=$tools/done/$1 recipe
    recipe="$rust_version $(declare -f "$1")"
    [ "$(cat "$stamp" 2>/dev/null)" = "$recipe" ] && return
    mkdir -p "$tools/done" "$home"
    "$1"
    echo "$recipe" >"$stamp"
}

need_debian_packages() {
    dpkg -s "$@" >/dev/null 2>&1 && return
    local sudo=()
    [ "$(id -u)" = 0 ] || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

conda_environment() {
    micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@"
}

install_toolchain() {
    "${PYTHON:-python3}" -m venv "$tools/venv"
    "$tools/venv/bin/pip" install --quiet -c requirements-dev.txt uv maturin
    conda_environment "$toolchain" emscripten=4.0.9 \
        {rust,rust-src,rust-std-{wasm32-unknown-emscripten,aarch64-{unknown-linux-gnu,apple-darwin}}}="$rust_version"
    # Rust exports names that are no JavaScript identifiers. A side module never uses them as such.
    sed -i 's/if not n.isidentifier():/if not settings.SIDE_MODULE and not n.isidentifier():/' \
        "$toolchain"/lib/emscripten-*/tools/emscripten.py
}

# Leaves the one wheel for a Rust target in $home/wheel. More arguments go to maturin.
build_wheel() {
    rm -rf "$home/wheel"
    if [ -n "${WHEEL:-}" ]; then
        mkdir "$home/wheel" && cp "$WHEEL" "$home/wheel"
    else
        maturin build --quiet --locked --profile "${PROFILE:-quick}" --out "$home/wheel" --target "$@"
    fi
    if [ -n "${DIST:-}" ]; then mkdir -p "$DIST" && cp "$home"/wheel/*.whl "$DIST"; fi
}

# Installs for another platform, at the versions that are tested here. Arguments: the folder, uv's
# name for the platform, the Python version, and what to install.
install_packages() {
    uv pip install --quiet --python "$tools/venv" --only-binary :all: -c requirements-dev.txt \
        --reinstall-package linkstone --target "$1" --python-platform "$2" --python-version "$3" "${@:4}"
}

run_pytest() {
    run_python -m pytest -p no:cacheprovider "$@"
}

main() {
    case ${1:-} in
    build) once install_toolchain; set_up; build ;;
    install) main build; install ;;
    test) main install; run_tests "${@:2}" ;;
    python) run_python "${@:2}" ;;
    *) fail "usage: $0 build | install | test [PYTEST ARGUMENTS] | python [ARGUMENTS]" ;;
    esac
}
