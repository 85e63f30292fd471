#!/bin/sh
# Usage: packaging.sh RUNTIME_BUILD_DIR COMPILER
# Uses the runtime as other projects do: installed and then moved, through CMake and pkg-config,
# from source, and in each supported language standard.
set -eu
build=$1
compiler=$2
consumer=$(cd "$(dirname "$0")/consumer" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cmake --install "$build" --component runtime --prefix installed
mv installed moved

build_consumer() {
  directory=$1
  shift
  cmake -S "$consumer" -B "$directory" -G Ninja "$@"
  cmake --build "$directory" -j 1
  "$directory/service"
  "$directory/legacy"
}
build_consumer found -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_PREFIX_PATH="$scratch/moved"
build_consumer fetched -DCMAKE_CXX_COMPILER=clang++-22 -DRUNTIME_SOURCE="$consumer/../.." \
  -DPOOLGUARD_WERROR=ON -DCMAKE_UNITY_BUILD=ON
test ! -e fetched/_deps/poolguard-build/test

PKG_CONFIG_PATH=$(dirname "$(find moved -name poolguard.pc)")
export PKG_CONFIG_PATH
warnings='-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror'
# shellcheck disable=SC2046,SC2086 # these are lists of flags
{
  # The builds above cover C++20 with GCC and C++17 with Clang.
  "$compiler" -std=c++17 $warnings "$consumer/service.cpp" -o service \
    $(pkg-config --cflags --libs poolguard)
  LD_LIBRARY_PATH=$PKG_CONFIG_PATH/.. ./service
  clang++-22 -std=c++23 $warnings -fsyntax-only "$consumer/service.cpp" $(pkg-config --cflags poolguard)
  for cxx in "$compiler" clang++-22; do
    "$cxx" -std=c++11 $warnings -fsyntax-only "$consumer/legacy.cpp" $(pkg-config --cflags poolguard)
  done
}
