# shellcheck shell=bash
# What the scripts share. Each step installs only what is missing, and talks on standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_folder=$root/build
preset=release

# show_usage EXIT_CODE: prints the comment at the top of the script.
show_usage() {
  sed -n '2,/^[^#]/s/^# \?//p' "$0"
  exit "$1"
}

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

need_packages() {
  local missing=() package
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so make sure that you have: $*" >&2
    return
  fi
  for package in "$@"; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# need_program PROGRAM PACKAGE...
need_program() {
  command -v "$1" >/dev/null || need_packages "${@:2}"
}

need_build_tools() {
  need_packages cmake ninja-build git ca-certificates
  need_program npm npm # it fetches tree-sitter and Vega-Lite
}

configure() {
  if [ "$preset" != macos ]; then
    need_packages g++ cmake ninja-build git ca-certificates pkg-config bubblewrap libcli11-dev \
      libcpp-httplib-dev libcurl4-openssl-dev libfmt-dev libmbedtls-dev libpugixml-dev libssl-dev \
      libtomlplusplus-dev nlohmann-json3-dev libicu-dev zlib1g-dev libbrotli-dev
  fi
  need_build_tools
  # A build that came along with a moved or copied checkout belongs to the old one.
  if [ -f "$build_folder/CMakeCache.txt" ] &&
    ! [ "$(sed -n 's/^CMAKE_HOME_DIRECTORY:INTERNAL=//p' "$build_folder/CMakeCache.txt")" -ef "$root" ]; then
    rm -r "$build_folder"
  fi
  [ -f "$build_folder/build.ninja" ] ||
    cmake -S "$root" --preset "$preset" --log-level=WARNING >&2
}

# build TARGET...
build() {
  configure
  cmake --build "$build_folder" --parallel "$(nproc)" --target "$@" >&2
}

configure_with_tests() {
  need_packages libgtest-dev libgmock-dev
  configure
  cmake -S "$root" -B "$build_folder" -DHANDOFF_TESTS=ON --log-level=WARNING >&2
}

# use_preset NAME: what is built from here on follows that preset of CMakePresets.json.
use_preset() {
  preset=$1
  build_folder=$root/build-$preset
  case $preset in
    release) build_folder=$root/build ;;
    quick) ;;
    macos) use_release_tools ;;
    dev) need_packages ccache ;;
    address | thread) need_packages ccache clang-19 libclang-rt-19-dev llvm-19 ;;
    *) echo "The presets are release, quick, dev, address, thread and macos." >&2 && exit 2 ;;
  esac
}

# Whether the demo's test runner is there.
has_pytest() {
  "$(command -v python || echo python3)" -c 'import pytest' 2>/dev/null
}

# use_venv FOLDER REQUIREMENTS: puts those Python packages first on PATH.
use_venv() {
  if ! cmp -s "$2" "$1/requirements.txt"; then
    need_packages python3 python3-venv
    /usr/bin/python3 -m venv --clear "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check -r "$2" >&2
    cp "$2" "$1/requirements.txt"
  fi
  PATH=$1/bin:$PATH
}

use_python_tools() {
  use_venv "$root/build/venv" "$root/tests/tools/requirements.txt"
}

# Zig, and what makes a wheel.
use_release_tools() {
  need_build_tools
  use_venv "$root/build/release-tools" "$root/release/requirements.txt"
}

install_node_tools() {
  local tools=$root/tests/tools
  if ! cmp -s "$tools/package-lock.json" "$tools/node_modules/.installed"; then
    npm ci --prefix "$tools" --ignore-scripts --no-audit --no-fund --loglevel=error >&2
    cp "$tools/package-lock.json" "$tools/node_modules/.installed"
  fi
}
