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
[[ $preset != sanitize* ]] || build_packages+=(libclang-rt-22-dev)

# The same from conda-forge. The C and C++ headers are old ones, so that what is
# built also runs on systems that are older than this one.
conda_llvm=22.1.0
conda_packages=(
  cmake ninja ccache {clangxx,lld,llvmdev}"=$conda_llvm" lit=22 rocm-device-libs=6.4
  gtest numpy libstdcxx-devel_linux-64=12 libgcc-devel_linux-64=12
  sysroot_linux-64=2.28
)

say() { echo "pumice: $*" >&2; }

is_debian_12() { grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; }

# install_debian_packages PACKAGE...
install_debian_packages() {
  local name missing=()
  for name; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] ||
      missing+=("$name")
  done
  ((${#missing[@]} == 0)) && return
  if ((EUID != 0)); then
    say "packages are missing; root can install them with:"
    say "  sudo apt-get install ${missing[*]}"
    return 1
  fi
  say "installing with apt-get: ${missing[*]}"
  apt-get update -qq >&2 && DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >&2
}

# require PROGRAMS PACKAGE...
#
# On Debian 12, installs the packages that are missing. Elsewhere they have
# other names, so it only looks for PROGRAMS. Returns 77 if it cannot go on.
require() {
  local programs=$1 name missing=()
  shift
  if is_debian_12; then
    install_debian_packages "$@" || return 77
  fi
  for name in $programs; do
    command -v "$name" >/dev/null || missing+=("$name")
  done
  ((${#missing[@]} == 0)) && return
  say "cannot find ${missing[*]}"
  say "on Debian 12, what is needed is in these packages: $*"
  return 77
}

# install_conda_packages PREFIX
install_conda_packages() {
  local prefix=$1 channel=(--override-channels -c conda-forge) verb=create mlir
  [[ ! -d $prefix/conda-meta ]] || verb=install
  micromamba "$verb" -qy -p "$prefix" "${channel[@]}" "${conda_packages[@]}" || return
  # clang looks here first. With only the archive, each program would have a C++
  # library of its own beside the one that libLLVM loads.
  ln -sfr "$prefix/lib/libstdc++.so" "$prefix"/lib/gcc/*/12.*/ || return
  # The build needs only MLIR's static libraries. Naming its package by address
  # leaves out the shared libMLIR, which not every mirror has.
  mlir=$(micromamba search --json "${channel[@]}" "mlir=$conda_llvm" |
    "$prefix/bin/python3" -c 'import json, sys
print("{url}#{md5}".format(**json.load(sys.stdin)["result"]["pkgs"][0]))') || return
  micromamba install -qy -p "$prefix" -f <(printf '@EXPLICIT\n%s\n' "$mlir")
}

# configure [FLAG]...
configure() {
  say "building in $build; the first build takes several minutes"
  cmake -S "$root" --preset "$preset" --fresh --log-level=WARNING "$@" >&2
}

use_system_toolchain() {
  require "cmake ninja clang++-22 ld.lld-22 llvm-config-22" "${build_packages[@]}" ||
    return
  [[ -f $build/build.ninja ]] || configure || {
    say "the build needs what these Debian 12 packages hold: ${build_packages[*]}"
    return 77
  }
}

# use_conda_toolchain PREFIX
use_conda_toolchain() {
  local prefix=$1
  # The list is written last, so an install that was cut short is taken up again.
  if ! grep -qsxF "${conda_packages[*]}" "$prefix/pumice-packages"; then
    command -v micromamba >/dev/null || {
      say "with micromamba in PATH, all of it comes from conda-forge and needs no root"
      return 77
    }
    say "installing LLVM and MLIR $conda_llvm (3 GB) from conda-forge in $prefix"
    install_conda_packages "$prefix" >&2 || {
      say "micromamba could not install them; check the network and the free space"
      return 77
    }
    echo "${conda_packages[*]}" >"$prefix/pumice-packages"
  fi
  export PATH=$prefix/bin:$PATH
  # The system's headers do not go with conda-forge's C library.
  [[ $prefix == "$(get_build_conda_prefix)" ]] ||
    configure -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_IGNORE_PATH=/usr/include
}

# get_cached NAME prints a CMake variable of the build.
get_cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }

get_build_conda_prefix() {
  local prefix
  [[ -f $build/build.ninja ]] || return 0
  prefix=$(get_cached CMAKE_PREFIX_PATH)
  [[ ! -f $prefix/pumice-packages ]] || echo "$prefix"
}

# The package is built for PUMICE_PYTHON, or else for the Python of
# python/install-tools, if that has been run.
use_python() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/pumice/python python=${PUMICE_PYTHON:-}
  if [[ -z $python && $preset == default && -f $prefix/pumice-packages ]]; then
    python=$prefix/bin/python
  fi
  [[ $python == "$(get_cached PUMICE_PYTHON)" ]] ||
    cmake -S "$root" -B "$build" --log-level=WARNING -DPUMICE_PYTHON="$python" >&2
}

# build_targets TARGET...
#
# The system's toolchain comes first, but a build that started with
# conda-forge's stays with it.
build_targets() {
  local prefix=${PUMICE_CONDA_PREFIX:-$(get_build_conda_prefix)}
  if [[ -n $prefix ]] || ! use_system_toolchain; then
    : "${prefix:=${XDG_CACHE_HOME:-$HOME/.cache}/pumice/llvm-$conda_llvm}"
    use_conda_toolchain "$(realpath -ms "$prefix")" || exit
  fi
  use_python || exit
  ninja -C "$build" "$@" >&2
}
