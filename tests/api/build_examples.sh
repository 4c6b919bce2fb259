#!/usr/bin/env bash
# Installs a build, moves it, and builds the examples against that: through CMake, and through pkg-config.
# Installing keeps the times of the files, so only what has changed is compiled again.
set -euo pipefail
build=$1
rm -rf "$build/staged" "$build/installed"
cmake --install "$build" --prefix "$build/staged" >/dev/null
mv "$build/staged" "$build/installed"
cmake -S "$build/installed/share/doc/whorl/examples" -B "$build/examples" --log-level=WARNING \
  -DCMAKE_PREFIX_PATH="$build/installed" '-DSTENCILS=D3Q19;D3Q27' "${@:2}"
cmake --build "$build/examples" --parallel "$(nproc)" >/dev/null

read -ra flags < <(pkg-config --cflags --libs "$(find "$build/installed" -name whorl.pc)")
mpicc examples/channel.c "${flags[@]}" -o "$build/examples/channel_by_pkg_config"
