# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# shellcheck shell=bash
#
# What the scripts of this folder share: installing packages, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# The CMake preset, and the folder that it builds in.
preset=${PUMICE_PRESET:-default}
build=$root/build
[[ $preset == default ]] || build+=-$preset

build_packages=(
  cmake ninja-build ccache clang-22 lld-22 llvm-22-dev
  llvm-22-tools libmlir-22-dev mlir-22-tools rocm-device-libs libgtest-dev
  python3-numpy libamdhip64-dev
)
[[ $preset != sanitize ]] || build_packages+=(libclang-rt-22-dev)

say() { echo "pumice: $*" >&2; }

is_debian_12() { grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; }

# require PROGRAMS PACKAGE...
#
# On Debian 12, installs the packages that are missing. Elsewhere they have
# other names, so it only looks for PROGRAMS. Exits with 77 if it cannot go on.
require() {
  local programs=$1 name missing=()
  shift
  if ! is_debian_12; then
    for name in $programs; do
      command -v "$name" >/dev/null || missing+=("$name")
    done
    ((${#missing[@]} == 0)) && return
    say "cannot find ${missing[*]}"
    say "install this system's counterparts of these Debian 12 packages: $*"
    exit 77
  fi

  for name; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] ||
      missing+=("$name")
  done
  ((${#missing[@]} == 0)) && return
  if ((EUID != 0)); then
    say "packages are missing; install them with:"
    echo "  sudo apt-get update && sudo apt-get install ${missing[*]}" >&2
    exit 77
  fi
  say "installing ${missing[*]}"
  apt-get update -qq >&2
  DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >&2
}

# build_targets TARGET...
build_targets() {
  require "cmake ninja clang++-22 ld.lld-22 llvm-config-22" "${build_packages[@]}"
  if [[ ! -f $build/build.ninja ]]; then
    say "building in $build; the first build takes several minutes"
    cmake -S "$root" --preset "$preset" --log-level=WARNING >&2 || {
      say "the build needs what these Debian 12 packages hold: ${build_packages[*]}"
      exit 77
    }
  fi
  ninja -C "$build" "$@" >&2
}
